{{- if not (or .Values.journal.postgres.secretName .Values.journal.volume.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "berth.metadata" (list . "") | nindent 2 }}
  annotations:
    # The journal is the only record of the decisions.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.journal.volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ quote .Values.journal.volume.size }} }
{{- end }}
