apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
data:
  config.json: {{ toPrettyJson .Values.config | quote }}
