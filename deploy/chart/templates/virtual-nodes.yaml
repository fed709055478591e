{{- $name := include "berth.name" . }}
{{- $on := include "berth.features" . | fromYaml }}
{{- if $on.virtualNodes }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-virtual-kubelet
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  {{- (.Files.Get "definitions/virtual-kubelet-role.yaml" | fromYaml).rules | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-virtual-nodes
  labels:
    {{- include "berth.labels" . | nindent 4 }}
rules:
  - apiGroups: [offloading.liqo.io]
    resources: [virtualnodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [offloading.liqo.io]
    resources: [virtualnodes/status]
    verbs: [patch]
  - apiGroups: [offloading.liqo.io]
    resources: [vkoptionstemplates, namespaceoffloadings]
    verbs: [get, list, watch]
  {{- if $on.apiWrites }}
  - apiGroups: [offloading.liqo.io]
    resources: [virtualnodes, vkoptionstemplates, namespaceoffloadings]
    verbs: [create, update, delete]
  {{- end }}
  # What runs a virtual kubelet.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ $name }}-virtual-kubelet]
    verbs: [get, bind]
  # To label the namespaces that have opted in.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, patch]
  # To drain and remove a Node.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, delete]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- if $on.ownCertificate }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [{{ $name }}-webhook]
    verbs: [get, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-virtual-nodes
  labels:
    {{- include "berth.labels" . | nindent 4 }}
{{ include "berth.binding" (dict "root" . "kind" "ClusterRole" "name" (printf "%s-virtual-nodes" $name)) }}
{{- end }}
