# Only the one named default, in Berth's own namespace, counts.
apiVersion: maintenance.nvidia.com/v1alpha1
kind: MaintenanceOperatorConfig
metadata:
  name: default
spec:
  maxParallelOperations: 4
  maxUnavailable: 50%
  berth:
    budgets:
      - name: zones
        perLabel: topology.kubernetes.io/zone
        maxParallelOperations: 2
        oneAtATime: true
      - name: renewable
        selector: example.com/power=renewable
        windows:
          - { days: [Fri, Sat], start: "22:00", end: "06:00", timeZone: Europe/Berlin }
