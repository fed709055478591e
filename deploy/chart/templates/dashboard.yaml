{{- if .Values.metrics.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "berth.metadata" (list . "-dashboard") | nindent 2 }}
    {{- with .Values.metrics.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  berth.json: {{ .Files.Get "dashboards/berth.json" | replace "berth_" .Values.metrics.prefix | quote }}
{{- end }}
