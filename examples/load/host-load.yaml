# Steers VMs away from hosts whose CPUs were busy in the last half hour.
# Set the url below, and make the query's label `host` match your Hypervisors' names. Then:
#
#   berth apply -f examples/fleet.yaml -f examples/load
#   berth features host-load
#   berth place --cpu 2 --memory 4Gi --pipeline cool-first
apiVersion: v1
kind: Secret
metadata: { name: prometheus, namespace: default }
stringData:
  url: http://127.0.0.1:9090
---
apiVersion: cortex.cloud/v1alpha1
kind: Datasource
metadata:
  name: cpu-busy-pct
spec:
  schedulingDomain: nova
  type: prometheus
  prometheus:
    secretRef: { name: prometheus, namespace: default }
    # label_replace turns instance="node-1:9100" into host="node-1".
    query: |
      label_replace(
        100 * (1 - avg by (instance) (rate(node_cpu_seconds_total{mode="idle"}[5m]))),
        "host", "$1", "instance", "([^:]+).*")
    timeRange: 30m
    resolution: 1m
    interval: 1m
---
apiVersion: cortex.cloud/v1alpha1
kind: Knowledge
metadata:
  name: host-load
spec:
  schedulingDomain: nova
  extractor:
    name: metric_by_label
    config: { label: host }
  dependencies:
    datasources: [{ name: cpu-busy-pct }]
---
apiVersion: cortex.cloud/v1alpha1
kind: Pipeline
metadata:
  name: cool-first
spec:
  schedulingDomain: nova
  type: filter-weigher
  filters:
    - name: filter_correct_az
    - name: filter_has_requested_traits
  weighers:
    - name: best_fit
    # Up to 50% costs a host nothing, and from 90% it costs the most.
    - name: host_metric
      multiplier: 2
      params: { knowledge: host-load, lowerBound: 50, upperBound: 90 }
