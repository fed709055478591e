# The cluster "east" as a Node of this one. docs/virtual-nodes.md makes the Secret.
apiVersion: offloading.liqo.io/v1beta1
kind: VirtualNode
metadata:
  name: east
  namespace: berth
spec:
  clusterID: east
  kubeconfigSecretRef:
    name: east
  resourceQuota:
    hard:
      cpu: "16"
      memory: 64Gi
      pods: "110"
