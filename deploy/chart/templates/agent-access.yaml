{{- if .Values.agent.enabled }}
{{- $name := printf "%s-agent" (include "berth.name" .) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "berth.metadata" (list . "-agent") | nindent 2 }}
{{- range $kind := list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- if eq $kind "Role" }}
  namespace: {{ quote $.Release.Namespace }}
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, patch] }
  {{- else }}
rules:
  - { apiGroups: [kvm.cloud.sap], resources: [hypervisors], verbs: [get, create, patch] }
  - { apiGroups: [kvm.cloud.sap], resources: [hypervisors/status], verbs: [patch] }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- if eq $kind "Role" }}
  namespace: {{ quote $.Release.Namespace }}
  {{- end }}
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote $.Release.Namespace }} }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
{{- end }}
---
# All agents share one account, so RBAC alone would let one host speak for another, or take the
# leader's Lease. A pod's token names its node.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [kvm.cloud.sap, coordination.k8s.io]
        apiVersions: ["*"]
        resources: [hypervisors, hypervisors/status, leases]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: from-an-agent
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}"
  variables:
    - name: node
      expression: request.userInfo.extra["authentication.kubernetes.io/node-name"][0]
  validations:
    - expression: 'object.metadata.name == (request.resource.resource == "leases" ? "agent." : "") + variables.node'
      message: an agent may write only the Hypervisor and the heartbeat of its own node
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
