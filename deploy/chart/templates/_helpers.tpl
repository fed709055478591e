{{- define "berth.name" -}}
{{- $name := ternary .Release.Name (printf "%s-berth" .Release.Name) (contains "berth" .Release.Name) -}}
{{- $name | trunc 54 | trimSuffix "-" -}}
{{- end -}}

{{- define "berth.selector" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "berth.labels" -}}
{{ include "berth.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* The metadata of an object in the release's namespace. Takes the root and a suffix. */}}
{{- define "berth.metadata" -}}
{{- $root := first . -}}
name: {{ include "berth.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "berth.labels" $root | nindent 2 }}
{{- end -}}

{{/* What is in effect. Arguments and permissions both follow this, so they cannot disagree. */}}
{{- define "berth.features" -}}
{{- $writes := not .Values.observe -}}
{{- $webhook := and $writes .Values.webhook.enabled -}}
{{- $mounted := or .Values.webhook.certManager.enabled (not (empty .Values.webhook.secretName)) -}}
election: {{ $writes }}
pipelineStatus: {{ and $writes .Values.controllers.pipelineStatus }}
decisions: {{ and $writes .Values.controllers.decisions }}
overcommit: {{ and $writes .Values.controllers.overcommit }}
maintenance: {{ and $writes .Values.controllers.maintenance }}
moves: {{ and $writes .Values.controllers.moves }}
descheduler: {{ and $writes .Values.controllers.descheduler }}
reservations: {{ and $writes .Values.controllers.reservations }}
datasources: {{ and $writes .Values.controllers.datasources }}
pods: {{ and $writes .Values.controllers.pods }}
machines: {{ and $writes .Values.controllers.machines }}
virtualNodes: {{ and $writes .Values.controllers.virtualNodes }}
kpis: {{ and $writes .Values.controllers.kpis }}
histories: {{ and $writes (ne .Values.history.mode "none") }}
apiWrites: {{ and $writes .Values.resourceApi.write }}
webhook: {{ $webhook }}
ownCertificate: {{ and $webhook (not $mounted) }}
mountedCertificate: {{ and $webhook $mounted }}
postgres: {{ not (empty .Values.journal.postgres.secretName) }}
{{- end -}}
