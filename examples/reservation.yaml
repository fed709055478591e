# Keeps 16 vCPUs and 64Gi on one host for one project. Without targetHost, Berth chooses it.
# Try: berth get reservations; berth place --cpu 8 --memory 32Gi --project shop --claim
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
---
# Keeps 32Gi of az-a for another, on no particular host, until a given time.
apiVersion: cortex.cloud/v1alpha1
kind: Reservation
metadata:
  name: research-memory
spec:
  type: CommittedResourceReservation
  availabilityZone: az-a
  resources: { memory: 32Gi }
  endTime: "2100-01-01T00:00:00Z"
  committedResourceReservation:
    projectID: research
  berth:
    scope: zone
