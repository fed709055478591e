{{- if .Values.metrics.alerts.enabled }}
{{- $p := .Values.metrics.prefix }}
{{- $own := printf "namespace=%q, service=%q" .Release.Namespace (include "berth.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
    {{- with .Values.metrics.alerts.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    - name: berth
      rules:
        # Only the leader reports 1, hence the maximum.
        - alert: BerthNotReady
          expr: max by (domain) ({{ $p }}scheduler_ready{ {{- $own -}} }) == 0
          for: 1m
          labels: { severity: critical }
          annotations:
            summary: Berth answers 503, so callers place unchecked. `berth status` says why.
        - alert: BerthNoLeader
          expr: (max({{ $p }}leader{ {{- $own -}} }) or vector(0)) == 0
          for: 1m
          labels: { severity: critical }
          annotations:
            summary: No replica of Berth leads, or none can be scraped.
        - alert: BerthServerErrors
          expr: sum(rate({{ $p }}scheduler_api_request_duration_seconds_count{ {{- $own }}, status=~"5..", path!="/readyz"}[5m])) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: Berth keeps answering calls with a 5xx status.
        - alert: BerthPipelineNotReady
          expr: max by (pipeline) ({{ $p }}pipeline_state{ {{- $own }}, state!="ready"}) > 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: A Pipeline has an invalid filter, and its calls get 503.
        - alert: BerthStepFailing
          expr: sum by (pipeline, step) (rate({{ $p }}step_failures_total{ {{- $own -}} }[5m])) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: A step keeps breaking. A broken filter refuses the request.
        - alert: BerthKnowledgeStale
          expr: max by (name) ({{ $p }}knowledge_stale{ {{- $own -}} }) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: A Knowledge is stale, so the steps that read it are left out.
        - alert: BerthHostsStale
          expr: max by (domain) ({{ $p }}hosts{ {{- $own }}, state="stale"}) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: The figures of some hosts are stale.
        - alert: BerthMovesFailing
          expr: sum by (origin) (increase({{ $p }}moves_total{ {{- $own }}, outcome="failed"}[1h])) > 0
          labels: { severity: warning }
          annotations:
            summary: A VM could not be moved. `berth get deschedulings` says why.
        - alert: BerthMaintenanceFailed
          expr: max by (phase) ({{ $p }}maintenance_requests{ {{- $own }}, phase=~".*Failed"}) > 0
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: A host stays closed after a failed maintenance. `berth get nm` says why.
        - alert: BerthReservationsUnplaced
          expr: max by (zone) ({{ $p }}reserved_resources{ {{- $own }}, state="unplaced"}) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Room that was promised is not there. `berth get reservations` says whose.
        - alert: BerthHostsOverfull
          expr: max by (domain) ({{ $p }}hosts_overfull{ {{- $own -}} }) > 0
          for: 15m
          labels: { severity: warning }
          annotations:
            summary: Some hosts use or hold more than they have.
{{- end }}
