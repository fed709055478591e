{{- /* How a webhook is called. Takes the root and a path. */ -}}
{{- define "berth.webhook" -}}
{{- $root := first . -}}
{{- $webhook := $root.Values.webhook -}}
admissionReviewVersions: [v1]
sideEffects: None
failurePolicy: {{ $webhook.failurePolicy }}
timeoutSeconds: {{ $webhook.timeoutSeconds }}
clientConfig:
  {{- if $webhook.url }}
  url: {{ regexReplaceAll "/validate$" $webhook.url (last .) | quote }}
  {{- else }}
  service:
    name: {{ include "berth.name" $root }}-webhook
    namespace: {{ quote $root.Release.Namespace }}
    path: {{ last . }}
    port: 443
  {{- end }}
  {{- with $webhook.caBundle }}
  caBundle: {{ b64enc . }}
  {{- end }}
{{- end }}
{{- $name := include "berth.name" . }}
{{- $on := include "berth.features" . | fromYaml }}
{{- $webhook := .Values.webhook }}
{{- if $on.webhook }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}-webhook
  labels:
    {{- include "berth.labels" . | nindent 4 }}
  {{- if $webhook.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}-webhook
  {{- end }}
webhooks:
  - name: validate.berth.cortex.cloud
    {{- include "berth.webhook" (list . "/validate") | nindent 4 }}
    # With their defaults written out, which an upgrade would otherwise see as someone's change.
    rules:
      - apiGroups: [cortex.cloud]
        apiVersions: [v1alpha1]
        resources: [pipelines, reservations, committedresources, projectquotas, decisions]
        operations: [CREATE, UPDATE]
        scope: Cluster
      - apiGroups: [kvm.cloud.sap]
        apiVersions: [v1]
        resources: [hypervisors]
        operations: [CREATE, UPDATE]
        scope: Cluster
      - apiGroups: [scheduling.berth]
        apiVersions: [v1alpha1]
        resources: [shadowexemptions]
        operations: [CREATE, UPDATE]
        scope: Cluster
      {{- if $on.maintenance }}
      - apiGroups: [maintenance.nvidia.com]
        apiVersions: [v1alpha1]
        resources: [nodemaintenances, maintenanceoperatorconfigs]
        operations: [CREATE, UPDATE]
        scope: Namespaced
      {{- end }}
      {{- if $on.virtualNodes }}
      - apiGroups: [offloading.liqo.io]
        apiVersions: [v1beta1]
        resources: [virtualnodes, vkoptionstemplates, namespaceoffloadings]
        operations: [CREATE, UPDATE]
        scope: Namespaced
      {{- end }}
{{- if $on.virtualNodes }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}-webhook
  labels:
    {{- include "berth.labels" . | nindent 4 }}
  {{- if $webhook.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}-webhook
  {{- end }}
webhooks:
  - name: virtualnodes.berth.cortex.cloud
    {{- include "berth.webhook" (list . "/mutate") | nindent 4 }}
    rules:
      - apiGroups: [offloading.liqo.io]
        apiVersions: [v1beta1]
        resources: [virtualnodes]
        operations: [CREATE, UPDATE]
        scope: Namespaced
  - name: pods.berth.cortex.cloud
    {{- include "berth.webhook" (list . "/mutate") | nindent 4 }}
    # No other pod depends on Berth, least of all those that it takes to start Berth.
    namespaceSelector:
      matchExpressions:
        - { key: liqo.io/scheduling-enabled, operator: In, values: ["true"] }
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kube-system, {{ quote .Release.Namespace }}]
    objectSelector:
      matchExpressions:
        - { key: offloading.liqo.io/component, operator: NotIn, values: [virtual-kubelet] }
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
        scope: Namespaced
{{- end }}
{{- if not $webhook.url }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "berth.metadata" (list . "-webhook") | nindent 2 }}
spec:
  # Admission needs no leader, journal or fleet, so it goes on while placement cannot.
  publishNotReadyAddresses: true
  selector:
    {{- include "berth.selector" . | nindent 4 }}
  ports:
    - { name: webhook, port: 443, targetPort: webhook }
{{- end }}
{{- end }}
{{- if $on.ownCertificate }}
---
# Berth fills it. As it exists, Berth needs no right to create Secrets.
apiVersion: v1
kind: Secret
metadata:
  {{- include "berth.metadata" (list . "-webhook") | nindent 2 }}
type: Opaque
{{- end }}
