{{- if .Values.agent.enabled }}
{{- $agent := .Values.agent }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "berth.metadata" (list . "-agent") | nindent 2 }}
spec:
  updateStrategy:
    rollingUpdate: { maxUnavailable: 10% }
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: berth-agent
      app.kubernetes.io/instance: {{ quote .Release.Name }}
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: {{ include "berth.name" . }}-agent
      enableServiceLinks: false
      securityContext: {{ toJson $agent.podSecurityContext }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      nodeSelector: {{ toJson $agent.nodeSelector }}
      tolerations: {{ toJson $agent.tolerations }}
      containers:
        - name: agent
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - agent
            - --name=$(NODE_NAME)
            - --socket=/run/libvirt/{{ base $agent.socket }}
            - --host-root=/host
            - --service-account=/var/run/secrets/kubernetes.io/serviceaccount
            {{- range $agent.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: { fieldPath: spec.nodeName }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          resources: {{ toJson $agent.resources }}
          volumeMounts:
            - { name: libvirt, mountPath: /run/libvirt, readOnly: true }
            - { name: os-release, mountPath: /host/etc/os-release, readOnly: true }
      volumes:
        # The folder, since a restart of libvirt replaces the socket.
        - name: libvirt
          hostPath: { path: {{ dir $agent.socket | quote }}, type: DirectoryOrCreate }
        - name: os-release
          hostPath: { path: /etc/os-release, type: File }
{{- end }}
