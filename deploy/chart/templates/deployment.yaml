{{- $name := include "berth.name" . }}
{{- $on := include "berth.features" . | fromYaml }}
{{- $scheme := ternary "https" "http" (not (empty .Values.tls.secretName)) }}
{{- $everywhere := ternary "[::]" "0.0.0.0" .Values.ipv6 }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if and $on.postgres $on.election }}
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
    {{- else }}
    # Two pods may not own one journal.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "berth.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "berth.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        checksum/config: {{ toJson .Values.config | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ $name }}
      # The links of a Service named berth would look like settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "berth.selector" . | nindent 20 }}
        {{- end }}
      containers:
        - name: berth
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --listen={{ $everywhere }}:8080
            - --data=/var/lib/berth
            - --config=/etc/berth/config/config.json
            - --token-file=/etc/berth/tokens/tokens
            - --service-account=/var/run/secrets/kubernetes.io/serviceaccount
            - --metrics-prefix={{ .Values.metrics.prefix }}
            {{- range .Values.schedulerAllow }}
            - {{ printf "--scheduler-allow=%s" . | quote }}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/berth/tls/tls.crt
            - --tls-key=/etc/berth/tls/tls.key
            {{- end }}
            {{- if $on.election }}
            - --advertise={{ $scheme }}://{{ ternary "[$(POD_IP)]" "$(POD_IP)" .Values.ipv6 }}:8080
            - --lease-name={{ $name }}
            - --lease-seconds={{ int .Values.leaseSeconds }}
            {{- else }}
            - --observe
            {{- end }}
            {{- if not $on.pipelineStatus }}
            - --disable=pipeline-status
            {{- end }}
            {{- if not $on.decisions }}
            - --disable=decisions
            {{- end }}
            {{- if not $on.overcommit }}
            - --disable=overcommit
            {{- end }}
            {{- if not $on.pods }}
            - --disable=pods
            {{- end }}
            {{- if not $on.machines }}
            - --disable=machines
            {{- end }}
            {{- if not $on.maintenance }}
            - --disable=maintenance
            {{- end }}
            {{- if $on.virtualNodes }}
            - --virtual-kubelet-image={{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
            - --virtual-kubelet-role={{ $name }}-virtual-kubelet
            {{- range .Values.image.pullSecrets }}
            - --virtual-kubelet-pull-secret={{ . }}
            {{- end }}
            {{- else }}
            - --disable=virtual-nodes
            {{- end }}
            {{- if not $on.moves }}
            - --disable=moves
            {{- end }}
            {{- if not $on.descheduler }}
            - --disable=descheduler
            {{- end }}
            {{- if not $on.reservations }}
            - --disable=reservations
            {{- end }}
            {{- if not $on.kpis }}
            - --disable=kpis
            {{- end }}
            {{- if not $on.datasources }}
            - --disable=datasources
            {{- end }}
            {{- if $on.histories }}
            - --history-seconds={{ int .Values.history.keepSeconds }}
            {{- if eq .Values.history.mode "all" }}
            - --history
            {{- end }}
            {{- else }}
            - --disable=histories
            {{- end }}
            {{- if $on.webhook }}
            - --webhook-listen={{ $everywhere }}:9443
            {{- end }}
            {{- if $on.ownCertificate }}
            - --webhook-name={{ $name }}-webhook
            {{- else if $on.mountedCertificate }}
            - --webhook-cert-dir=/etc/berth/webhook
            {{- end }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            {{- if $on.postgres }}
            - name: BERTH_JOURNAL
              valueFrom:
                secretKeyRef:
                  name: {{ quote .Values.journal.postgres.secretName }}
                  key: {{ quote .Values.journal.postgres.key }}
            {{- else }}
            # Nothing else is writable.
            - { name: SQLITE_TMPDIR, value: /var/lib/berth }
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - { name: api, containerPort: 8080 }
            {{- if $on.webhook }}
            - { name: webhook, containerPort: 9443 }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: api, scheme: {{ upper $scheme }} }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: api, scheme: {{ upper $scheme }} }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: api, scheme: {{ upper $scheme }} }
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Calls keep coming until every node knows that the pod is going.
            preStop:
              exec: { command: [sleep, "3"] }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - { name: config, mountPath: /etc/berth/config, readOnly: true }
            - { name: tokens, mountPath: /etc/berth/tokens, readOnly: true }
            {{- if .Values.tls.secretName }}
            - { name: tls, mountPath: /etc/berth/tls, readOnly: true }
            {{- end }}
            {{- if $on.mountedCertificate }}
            - { name: webhook, mountPath: /etc/berth/webhook, readOnly: true }
            {{- end }}
            {{- if not $on.postgres }}
            - { name: data, mountPath: /var/lib/berth }
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: { name: {{ $name }} }
        - name: tokens
          secret:
            secretName: {{ quote .Values.tokens.secretName }}
            items: [{ key: {{ quote .Values.tokens.key }}, path: tokens }]
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: { secretName: {{ quote . }} }
        {{- end }}
        {{- if $on.mountedCertificate }}
        - name: webhook
          secret:
            secretName: {{ .Values.webhook.secretName | default (printf "%s-issued" $name) | quote }}
        {{- end }}
        {{- if not $on.postgres }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.journal.volume.existingClaim | default $name | quote }}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
