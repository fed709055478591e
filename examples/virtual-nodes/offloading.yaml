# The pods of the namespace "batch" may run on any virtual node, once the local nodes are full.
apiVersion: offloading.liqo.io/v1beta1
kind: NamespaceOffloading
metadata:
  name: offloading
  namespace: batch
spec:
  podOffloadingStrategy: LocalAndRemote
