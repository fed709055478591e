# Try: berth place --cpu 4 --memory 16Gi --pipeline balanced
apiVersion: cortex.cloud/v1alpha1
kind: Pipeline
metadata:
  name: balanced
spec:
  schedulingDomain: nova
  type: filter-weigher
  description: Keeps the hosts of a zone evenly filled.
  # A host must pass every filter.
  filters:
    - name: filter_correct_az
    - name: filter_has_requested_traits
    - name: filter_closed_hosts
    - name: filter_has_enough_capacity
  # Each weigher adds a share to a host's score, and the highest score wins.
  weighers:
    - name: most_free
    - name: avoid_concurrent_builds
      multiplier: 0.5
    # A sandboxed step shows in the explanation, and changes nothing.
    - name: best_fit
      multiplier: 2
      scope: { sandbox: true }
