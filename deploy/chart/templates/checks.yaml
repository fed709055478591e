{{- /* Mistakes that the schema could refuse, but not explain. */ -}}
{{- with .Values }}
{{- if not .image.repository }}
{{- fail "set image.repository: no image is published, so build the Dockerfile and push it to a registry of yours" }}
{{- end }}
{{- if not .tokens.secretName }}
{{- fail "set tokens.secretName to a Secret with lines of TOKEN [ROLE [HOST]]: Berth serves other machines only with a token" }}
{{- end }}
{{- if and (gt (int .replicas) 1) .observe }}
{{- fail "observe allows one replica: electing a leader would write a Lease" }}
{{- end }}
{{- if and (gt (int .replicas) 1) (not .journal.postgres.secretName) }}
{{- fail "several replicas must share a journal: set journal.postgres.secretName, or replicas=1" }}
{{- end }}
{{- if and .webhook.secretName .webhook.certManager.enabled }}
{{- fail "set webhook.secretName or webhook.certManager.enabled, not both" }}
{{- end }}
{{- if ne (empty .webhook.secretName) (empty .webhook.caBundle) }}
{{- fail "webhook.secretName and webhook.caBundle go together" }}
{{- end }}
{{- if and .metrics.serviceMonitor.enabled (not .metrics.serviceMonitor.tokenSecretName) }}
{{- fail "set metrics.serviceMonitor.tokenSecretName: /metrics needs a reader's token" }}
{{- end }}
{{- if and .agent.enabled (not .agent.nodeSelector) }}
{{- fail "set agent.nodeSelector to the nodes that run libvirt: an agent makes a Hypervisor for its node" }}
{{- end }}
{{- if and .agent.enabled .observe }}
{{- fail "agents write Hypervisors, which observe rules out" }}
{{- end }}
{{- if and .config.allowMoves (not .controllers.moves) }}
{{- fail "config.allowMoves needs controllers.moves, which carries the moves out" }}
{{- end }}
{{- if and .controllers.descheduler (not .controllers.moves) }}
{{- fail "controllers.descheduler needs controllers.moves, which takes up its Deschedulings" }}
{{- end }}
{{- if and .config.limes (not .controllers.reservations) }}
{{- fail "config.limes needs controllers.reservations" }}
{{- end }}
{{- $owned := dict "journal" "journal.postgres.secretName" "observe" "observe" "history" "history.mode" "historySeconds" "history.keepSeconds" "disable" "controllers" "leaseSeconds" "leaseSeconds" "metricsPrefix" "metrics.prefix" }}
{{- range $key, $value := $owned }}
{{- if hasKey $.Values.config $key }}
{{- fail (printf "config.%s is the chart's to set: use the value %s" $key $value) }}
{{- end }}
{{- end }}
{{- end }}
