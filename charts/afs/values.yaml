# The defaults suit a small CPU cluster. See values-small.yaml for a laptop, and values-cpu.yaml and
# values-gpu.yaml for larger ones.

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
  gateway:
    {min_replicas: 1, max_replicas: 2, target_requests: 32, upscale_delay: 10, downscale_delay: 300, cpus: 1,
     balancer_delay: 15, connection_age: 30}
  inversion: {min_replicas: 1, max_replicas: 4, target_requests: 2, upscale_delay: 10, downscale_delay: 300, cpus: 1}
  style: {min_replicas: 1, max_replicas: 2, target_requests: 2, upscale_delay: 10, downscale_delay: 300, cpus: 1}
  synthesis: {min_replicas: 1, max_replicas: 4, target_requests: 2, upscale_delay: 10, downscale_delay: 300, cpus: 2}

# A worker group for each deployment. Its size follows from the replica range above. A pod's limits
# must hold `replicasPerPod` times the replica's cpus and gpus. Each also takes nodeSelector,
# tolerations, affinity and env. The limits of memory hold the largest requests that AFS accepts.
pods:
  head:
    resources:
      limits: {cpu: 1, memory: 4Gi}
  gateway:
    resources:
      requests: {memory: 4Gi}
      limits: {cpu: 1, memory: 6Gi}
  inversion:
    resources:
      requests: {memory: 6Gi}
      limits: {cpu: 1, memory: 8Gi}
  style:
    resources:
      limits: {cpu: 1, memory: 3Gi}
  synthesis:
    resources:
      requests: {memory: 6Gi}
      limits: {cpu: 2, memory: 8Gi}

# How long the old cluster lives on after an upgrade: the gateway's connection_age, and two minutes
# for the last calls.
retireSeconds: 150

# Variables for every Ray pod and for the job that loads the pack, as in a container's `env`.
env: []

# Ray's autoscaler, beside the head. It removes a pod that has had no replica for `idleSeconds`.
autoscaler:
  idleSeconds: 60
  resources:
    limits: {cpu: 500m, memory: 1Gi}

# The pods that only make calls: `helm test`, and the job that makes MinIO's accounts.
client:
  resources:
    limits: {cpu: 500m, memory: 512Mi}

secrets:
  # A Secret with the keys `token`, `s3-access-key`, `s3-secret-key` and, if you like, `tenants`
  # (JSON, from name to token). Otherwise they are generated once, except for those given here.
  existingSecret: ""
  token: ""
  tenants: {}
  s3AccessKey: ""
  s3SecretKey: ""
  # A Secret with tls.crt and tls.key, with which to sign Content Credentials. A web server's will not
  # do: it needs a P-256 key, the key usage digitalSignature and the extended usage emailProtection.
  c2paSecret: ""

s3:
  # An existing store, such as https://s3.example.org. Empty runs MinIO.
  endpoint: ""
  bucket: afs
  region: us-east-1
  stsEndpoint: ""  # for web identity; AWS's or the store's own by default
  instanceCredentials: false  # ask the cloud's metadata address for keys

# Who may do what in the store. Each role has a service account, and in the chart's MinIO an account
# of its own. For an existing store, give each a `secret` with the keys `s3-access-key` and
# `s3-secret-key`, or `annotations` for its service account, such as eks.amazonaws.com/role-arn.
# A role with neither uses the keys under `secrets`.
roles:
  admin: {secret: "", annotations: {}}  # the head, the pack's job and training: the whole bucket
  gateway: {secret: "", annotations: {}}  # reads and writes faces/; reads protected/ and models/
  stages: {secret: "", annotations: {}}  # reads models/, before Ray starts
  batch: {secret: "", annotations: {}}  # reads and writes batch/; reads faces/, protected/ and models/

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

# A RayJob that runs `afs ARGS...` over a prefix: see docs/batch.md. In the chart's MinIO, its input
# and output are below batch/. `workers` counts pods. Each CPU, or else each GPU, does one file at a time.
batch:
  enabled: false
  args: []  # such as [anonymize, s3://afs/batch/in, -o, s3://afs/batch/out]
  workers: 1
  retries: 2  # each resumes, on a new cluster
  resources:
    limits: {cpu: 4, memory: 12Gi}
