# Keeps 16 vCPUs and 64Gi of node-2 for one project.
# Try: berth place --cpu 8 --memory 32Gi --project shop --claim
apiVersion: cortex.cloud/v1alpha1
kind: Reservation
metadata:
  name: shop-1
spec:
  type: CommittedResourceReservation
  targetHost: node-2
  resources: { cpu: 16, memory: 64Gi }
  committedResourceReservation:
    projectID: shop
# The room is closed to others as soon as a host is named. Its owner can use it once it is Ready.
status:
  host: node-2
  conditions:
    - type: Ready
      status: "True"
