{{- $name := include "berth.name" . }}
{{- $on := include "berth.features" . | fromYaml }}
{{- $webhook := .Values.webhook }}
{{- if and $on.webhook $webhook.certManager.enabled }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "berth.metadata" (list . "-webhook") | nindent 2 }}
spec:
  secretName: {{ $name }}-issued
  {{- $host := printf "%s-webhook.%s.svc" $name .Release.Namespace }}
  {{- with $webhook.url }}{{ $host = (urlParse .).hostname }}{{ end }}
  {{ ternary "ipAddresses" "dnsNames" (regexMatch "^[0-9.]+$|:" $host) }}: [{{ quote $host }}]
  issuerRef: {{ $webhook.certManager.issuerRef | default (dict "name" (printf "%s-webhook" $name)) | toJson }}
{{- if not $webhook.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "berth.metadata" (list . "-webhook") | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
