# All that a virtual kubelet does in the LOCAL cluster. The chart installs these rules itself.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-virtual-kubelet
rules:
  - apiGroups: [offloading.liqo.io]
    resources: [virtualnodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [offloading.liqo.io]
    resources: [namespaceoffloadings]
    verbs: [get, list, watch]
  - apiGroups: [offloading.liqo.io]
    resources: [namespaceoffloadings/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, create, patch]
  - apiGroups: [""]
    resources: [nodes/status, pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, patch, delete]
  # Its kubeconfig, and what its pods use.
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch]
  # The Node's heartbeat, and the replicas' election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update, patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
