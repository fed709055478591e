# A body for POST /v1/placements. Try: berth place -f examples/requests/placement.yaml
id: orders-db
project: shop
zone: az-b
resources:
  cpu: 16
  memory: 128Gi
cells: 2 # 8 CPUs and 64Gi on each of two host cells
pageSize: 1Gi
dedicatedCpus: true
requiredTraits:
  - CUSTOM_FAST_DISK
group:
  id: orders
  policy: anti-affinity
