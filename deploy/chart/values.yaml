# docs/kubernetes.md explains these.

image:
  # Required. No image is published: build the Dockerfile, and push it to a registry of yours.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

tokens:
  # Required: a Secret whose key holds lines of TOKEN [ROLE [HOST]].
  secretName: ""
  key: tokens

crds:
  # Install those that the cluster lacks, and upgrade them. None is ever deleted.
  install: true

# More than one needs journal.postgres.
replicas: 1
leaseSeconds: 10

# Write nothing to the cluster. It switches off the controllers, Histories, the webhook and
# resourceApi.write, whatever they say.
observe: false

journal:
  postgres:
    # A Secret whose key holds a postgres:// URL. Without one, the journal is SQLite on a volume.
    secretName: ""
    key: url
  volume:
    existingClaim: ""
    size: 4Gi
    storageClassName: ""

controllers:
  pipelineStatus: true
  decisions: true
  # Writes config.overcommitMappings into the Hypervisors.
  overcommit: false
  # Binds the pods whose schedulerName is berth. It may then read every pod of the cluster.
  pods: false
  # Gives IronCore's Machines their MachinePools.
  machines: false
  # Carries out NodeMaintenances. It may then cordon every node, and read and evict every pod.
  maintenance: false
  # Runs VirtualNodes. It may then create Deployments and evict pods anywhere, and the virtual
  # kubelets that it starts may read every Secret. config.clusterId names this cluster to others.
  virtualNodes: false
  # Writes and follows Deschedulings. It migrates VMs only with config.allowMoves.
  moves: false
  # Runs the detector pipelines, as a dry run unless config.disableDeschedulerDryRun is set.
  descheduler: false
  # Syncs the Datasources, extracts the Knowledges, and writes the status of both.
  datasources: false
  # Places Reservations, and with config.limes makes them. Leave it off while Cortex does either.
  reservations: false
  # Exports the metrics of the KPIs, and writes their status.
  kpis: false

datasources:
  # The Secrets that Datasources may use, each as {name, namespace}. No other is readable.
  secrets: []

history:
  # none; pipelines: for those with createHistory; all: unless a pipeline says no.
  mode: none
  keepSeconds: 86400

resourceApi:
  # Let `berth apply` and agents write resources through Berth.
  write: false

# Networks that may call the scheduler routes without a token.
schedulerAllow: []

tls:
  # A Secret with tls.crt and tls.key. The API is plain HTTP without one.
  secretName: ""

service:
  type: ClusterIP
  port: 8080
  annotations: {}

# Set it if the pods' first address is IPv6.
ipv6: false

webhook:
  enabled: true
  failurePolicy: Ignore
  timeoutSeconds: 10
  # In place of the Service, for a Berth outside the cluster: https://HOST:PORT/validate
  url: ""
  # Berth makes and rotates its own certificate, unless one of the next two is set.
  # A Secret with tls.crt and tls.key, and the PEM of the CA that signed them.
  secretName: ""
  caBundle: ""
  certManager:
    enabled: false
    # A self-signed Issuer is made if this is empty.
    issuerRef: {}

metrics:
  prefix: berth_
  serviceMonitor:
    enabled: false
    # Required: a Secret whose key holds one token, with the role reader.
    tokenSecretName: ""
    tokenKey: token
    interval: 30s
    tlsConfig: {}
    labels: {}
  alerts:
    enabled: false
    labels: {}
  # A ConfigMap with the Grafana dashboard, labelled for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: { grafana_dashboard: "1" }

# A `berth agent` on each KVM node. It needs Kubernetes 1.30.
agent:
  enabled: false
  # Required: it selects the nodes that run libvirt.
  nodeSelector: {}
  # On the host.
  socket: /run/libvirt/libvirt-sock
  # For example --reserve=cpu=2,memory=4Gi or --dedicated-cpus=4-63.
  extraArgs: []
  # libvirt's socket usually admits root alone. With a group for it, use that and another user.
  podSecurityContext:
    runAsUser: 0
  # A host that is being drained must still be reported.
  tolerations:
    - operator: Exists
  resources:
    requests:
      cpu: 10m
      memory: 100Mi

# Other settings of `berth serve`, by their keys in a file. A conf.json of Cortex's fits too.
config: {}

resources:
  requests:
    cpu: 250m
    memory: 256Mi
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
# If empty, replicas prefer different nodes.
affinity: {}
# For plugins, or the CA of the database.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
