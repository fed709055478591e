{{- define "berth.binding" -}}
subjects:
  - kind: ServiceAccount
    name: {{ include "berth.name" .root }}
    namespace: {{ quote .root.Release.Namespace }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ .name }} }
{{- end }}
{{- $name := include "berth.name" . }}
{{- $on := include "berth.features" . | fromYaml }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [kvm.cloud.sap]
    resources: [hypervisors]
    verbs: [get, list, watch]
  - apiGroups: [cortex.cloud]
    resources: [pipelines, reservations, committedresources, projectquotas, knowledges]
    verbs: [get, list, watch]
  {{- if or .Values.config.shadow .Values.config.compareUrl }}
  - apiGroups: [scheduling.berth]
    resources: [shadowexemptions]
    verbs: [get, list, watch{{ if $on.apiWrites }}, create, update, delete{{ end }}]
  {{- end }}
  {{- if $on.pipelineStatus }}
  - apiGroups: [cortex.cloud]
    resources: [pipelines/status]
    verbs: [patch]
  {{- end }}
  {{- if $on.decisions }}
  - apiGroups: [cortex.cloud]
    resources: [decisions]
    verbs: [get, list, watch]
  - apiGroups: [cortex.cloud]
    resources: [decisions/status]
    verbs: [patch]
  {{- end }}
  {{- if $on.overcommit }}
  - apiGroups: [kvm.cloud.sap]
    resources: [hypervisors]
    verbs: [patch]
  {{- end }}
  {{- if and .Values.config.cloud (not .Values.observe) }}
  - apiGroups: [kvm.cloud.sap]
    resources: [hypervisors]
    verbs: [create, patch, delete]
  - apiGroups: [kvm.cloud.sap]
    resources: [hypervisors/status]
    verbs: [patch]
  {{- end }}
  {{- if $on.reservations }}
  - apiGroups: [cortex.cloud]
    resources: [reservations]
    verbs: [patch{{ if .Values.config.limes }}, create, delete{{ end }}]
  - apiGroups: [cortex.cloud]
    resources: [reservations/status]
    verbs: [patch]
  {{- end }}
  {{- if $on.datasources }}
  - apiGroups: [cortex.cloud]
    resources: [datasources, knowledges]
    verbs: [get, list, watch{{ if $on.apiWrites }}, create, update, delete{{ end }}]
  - apiGroups: [cortex.cloud]
    resources: [datasources/status, knowledges/status]
    verbs: [patch]
  {{- end }}
  {{- if $on.maintenance }}
  - apiGroups: [maintenance.nvidia.com]
    resources: [nodemaintenances]
    verbs: [get, list, watch, patch, delete{{ if $on.apiWrites }}, create, update{{ end }}]
  - apiGroups: [maintenance.nvidia.com]
    resources: [nodemaintenances/status]
    verbs: [patch{{ if $on.apiWrites }}, update{{ end }}]
  - apiGroups: [maintenance.nvidia.com]
    resources: [maintenanceoperatorconfigs]
    verbs: [get, list, watch{{ if $on.apiWrites }}, create, update, delete{{ end }}]
  - apiGroups: [cortex.cloud]
    resources: [deschedulings]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [get]
  # To prove that the evicted pods have a place.
  - apiGroups: [""]
    resources: [pods, namespaces, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities]
    verbs: [list, watch]
  - apiGroups: [offloading.liqo.io]
    resources: [namespaceoffloadings]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if $on.machines }}
  - apiGroups: [compute.ironcore.dev]
    resources: [machines]
    verbs: [get, list, watch, patch]
  - apiGroups: [compute.ironcore.dev]
    resources: [machinepools, machineclasses]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if $on.pods }}
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [pods/binding]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes, namespaces]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch, patch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes, csidrivers, csistoragecapacities]
    verbs: [list, watch]
  - apiGroups: [offloading.liqo.io]
    resources: [namespaceoffloadings]
    verbs: [list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- if $on.moves }}
  - apiGroups: [cortex.cloud]
    resources: [deschedulings]
    verbs: [get, list, watch, create, delete{{ if $on.apiWrites }}, update{{ end }}]
  - apiGroups: [cortex.cloud]
    resources: [deschedulings/status]
    verbs: [patch]
  {{- end }}
  {{- if $on.kpis }}
  - apiGroups: [cortex.cloud]
    resources: [kpis]
    verbs: [get, list, watch{{ if $on.apiWrites }}, create, update, delete{{ end }}]
  - apiGroups: [cortex.cloud]
    resources: [kpis/status]
    verbs: [patch]
  # What they count, or depend on.
  - apiGroups: [cortex.cloud]
    resources: [datasources, decisions, histories, deschedulings]
    verbs: [list, watch]
  {{- end }}
  {{- if $on.histories }}
  - apiGroups: [cortex.cloud]
    resources: [histories]
    verbs: [get, list, create, delete]
  - apiGroups: [cortex.cloud]
    resources: [histories/status]
    verbs: [update]
  {{- end }}
  {{- if $on.ownCertificate }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ $name }}-webhook]
    verbs: [get, update]
  {{- end }}
  {{- if $on.apiWrites }}
  - apiGroups: [kvm.cloud.sap]
    resources: [hypervisors]
    verbs: [create, update, delete]
  - apiGroups: [kvm.cloud.sap]
    resources: [hypervisors/status]
    verbs: [update]
  - apiGroups: [cortex.cloud]
    resources: [pipelines, reservations, committedresources, projectquotas, decisions]
    verbs: [get, create, update, delete]
  - apiGroups: [cortex.cloud]
    resources: [reservations/status, committedresources/status, projectquotas/status]
    verbs: [update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "berth.labels" . | nindent 4 }}
{{ include "berth.binding" (dict "root" . "kind" "ClusterRole" "name" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
rules:
  # The agents' heartbeats.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch{{ if $on.apiWrites }}, get, update{{ end }}]
  {{- if $on.election }}
  # RBAC cannot limit a create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, update]
  {{- end }}
  {{- if $on.ownCertificate }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $name }}-webhook]
    verbs: [get, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
{{ include "berth.binding" (dict "root" . "kind" "Role" "name" $name) }}
{{- if $on.histories }}
{{- $events := printf "%s-events" $name }}
---
# Kubernetes keeps the Events of cluster-wide objects in the default namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $events }}
  namespace: default
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $events }}
  namespace: default
  labels:
    {{- include "berth.labels" . | nindent 4 }}
{{ include "berth.binding" (dict "root" . "kind" "Role" "name" $events) }}
{{- end }}
{{- if $on.datasources }}
{{- $role := printf "%s-datasources" $name }}
{{- $secrets := dict }}
{{- range .Values.datasources.secrets }}
{{- $namespace := .namespace | default $.Release.Namespace }}
{{- $_ := set $secrets $namespace (append (get $secrets $namespace | default list) .name) }}
{{- end }}
{{- range $namespace, $names := $secrets }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "berth.labels" $ | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: {{ toJson $names }}
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "berth.labels" $ | nindent 4 }}
{{ include "berth.binding" (dict "root" $ "kind" "Role" "name" $role) }}
{{- end }}
{{- end }}
