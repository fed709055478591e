# Needs --plugin examples/plugins/site-rules.mjs, on `serve` and on `validate`.
apiVersion: cortex.cloud/v1alpha1
kind: Pipeline
metadata:
  name: site
spec:
  schedulingDomain: nova
  type: filter-weigher
  filters:
    - name: filter_correct_az
    - name: filter_has_enough_capacity
    - name: max_vms
      params: { limit: 2 }
  weighers:
    - name: prefer_label
      params: { label: example.com/power, value: renewable }
