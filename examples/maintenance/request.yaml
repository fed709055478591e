# Empties node-1 of examples/fleet.yaml. Wait for Ready, do the work, and delete this.
apiVersion: maintenance.nvidia.com/v1alpha1
kind: NodeMaintenance
metadata:
  name: node-1-firmware
spec:
  requestorID: firmware.example.com
  nodeName: node-1
  # These two matter only if node-1 is a Node.
  waitForPodCompletion:
    podSelector: app=batch
    timeoutSeconds: 1800
  drainSpec:
    deleteEmptyDir: true
  berth:
    reason: BIOS 2.4
