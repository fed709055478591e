{{- $monitor := .Values.metrics.serviceMonitor }}
{{- if $monitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
    {{- with $monitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "berth.selector" . | nindent 6 }}
      app.kubernetes.io/component: api
  endpoints:
    - port: api
      interval: {{ quote $monitor.interval }}
      authorization:
        credentials:
          name: {{ quote $monitor.tokenSecretName }}
          key: {{ quote $monitor.tokenKey }}
      {{- if .Values.tls.secretName }}
      scheme: https
      tlsConfig: {{ toJson $monitor.tlsConfig }}
      {{- end }}
{{- end }}
