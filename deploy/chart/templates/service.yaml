apiVersion: v1
kind: Service
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
    app.kubernetes.io/component: api
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  {{- if and .Values.schedulerAllow (ne .Values.service.type "ClusterIP") }}
  # Otherwise every caller would have a node's address.
  externalTrafficPolicy: Local
  {{- end }}
  selector:
    {{- include "berth.selector" . | nindent 4 }}
  ports:
    - { name: api, port: {{ .Values.service.port }}, targetPort: api }
