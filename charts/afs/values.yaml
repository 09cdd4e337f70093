# The defaults suit a small CPU cluster. See values-cpu.yaml and values-gpu.yaml for larger ones.

image:
  # Build it from services/Dockerfile, and push it where the cluster can pull it.
  repository: afs
  tag: ""  # the chart's appVersion by default
  pullPolicy: IfNotPresent
  pullSecrets: []

pack: compact
# A job makes the bucket, downloads the pack and puts it in the store. It alone needs the internet.
# Switch it off for a pack that you trained or pushed yourself.
loadPack: true

# The settings of `afs serve`, with the same names: see docs/configuration.md.
settings:
  gateway: {min_replicas: 1, max_replicas: 2, cpus: 1}
  inversion: {min_replicas: 1, max_replicas: 4, cpus: 1}
  style: {min_replicas: 1, max_replicas: 2, cpus: 1}
  synthesis: {min_replicas: 1, max_replicas: 4, cpus: 2}

# A worker group for each deployment. Its size follows from the replica range above. A pod's limits
# must hold `replicasPerPod` times the replica's cpus and gpus. Each also takes nodeSelector,
# tolerations and affinity.
pods:
  head:
    resources:
      limits: {cpu: 1, memory: 4Gi}
  gateway:
    resources:
      limits: {cpu: 1, memory: 4Gi}
  inversion:
    resources:
      limits: {cpu: 1, memory: 6Gi}
  style:
    resources:
      limits: {cpu: 1, memory: 3Gi}
  synthesis:
    resources:
      limits: {cpu: 2, memory: 6Gi}

secrets:
  # A Secret with the keys `token`, `s3-access-key`, `s3-secret-key` and, if you like, `tenants`
  # (JSON, from name to token). Otherwise they are generated once, except for those given here.
  existingSecret: ""
  token: ""
  tenants: {}
  s3AccessKey: ""
  s3SecretKey: ""
  # A Secret of type kubernetes.io/tls, with which to sign Content Credentials.
  c2paSecret: ""

s3:
  # An existing store, such as https://s3.example.org. Empty runs MinIO.
  endpoint: ""
  bucket: afs
  region: us-east-1

minio:
  # MinIO's community images are no longer updated. Use one that you trust, or s3.endpoint.
  image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
  size: 20Gi
  storageClass: ""
  resources:
    limits: {cpu: 1, memory: 2Gi}

service:
  type: ClusterIP
  port: 9000

# A Gateway API listener that ends TLS, and a route from it to the service.
route:
  enabled: false
  gatewayClass: ""
  hostname: ""
  tlsSecret: ""

networkPolicy:
  enabled: true
  # Peers that may call the gRPC port. Empty allows all; a token is needed either way.
  clients: []
  operatorNamespace: kuberay
  monitoringNamespace: monitoring

monitoring:
  # The PodMonitor and the alerts are made only if the Prometheus Operator's CRDs are present.
  enabled: true
  # Labels by which your Prometheus selects them, such as `release: kube-prometheus-stack`.
  labels: {}
  dashboardLabels: {grafana_dashboard: "1"}

# A RayJob that runs `afs train NAME ARGS...`, and leaves its pack in the store.
training:
  enabled: false
  name: trained
  args: [--preset, paper]
  workers: 1
  resources:
    limits: {cpu: 4, memory: 16Gi}
