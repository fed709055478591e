# For the REMOTE cluster: an account with all that a virtual kubelet does there.
apiVersion: v1
kind: Namespace
metadata:
  name: berth-guest
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: virtual-kubelet
  namespace: berth-guest
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: berth-guest
rules:
  # It makes its namespaces as it goes, so RBAC cannot confine it to them.
  - apiGroups: [""]
    resources: [namespaces, pods, configmaps, secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  # A namespace that holds somebody's claim is never deleted.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list]
  # Optional: to know the nodes' architecture, and what fits on them.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: berth-guest
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: berth-guest
subjects:
  - kind: ServiceAccount
    name: virtual-kubelet
    namespace: berth-guest
