apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
spec:
  # Not minAvailable, which would let a single replica block a node's drain for ever.
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "berth.selector" . | nindent 6 }}
