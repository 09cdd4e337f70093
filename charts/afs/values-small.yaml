# For trying AFS on a laptop's cluster of two CPUs and 12 GB. Pods reserve little and share what
# there is, which leaves room for the second cluster of an upgrade.
settings:
  gateway: {max_replicas: 1}
  inversion: {max_replicas: 1}
  style: {max_replicas: 1}
  synthesis: {max_replicas: 2, cpus: 1}

pods:
  head: &small
    resources:
      requests: {cpu: 10m, memory: 512Mi}
  gateway: *small
  inversion: *small
  style: *small
  synthesis: *small
autoscaler: *small
client: *small
minio: *small

training:
  resources:
    requests: {cpu: 10m, memory: 2Gi}
    limits: {cpu: 2, memory: 8Gi}

batch:
  resources:
    requests: {cpu: 10m, memory: 2Gi}
    limits: {cpu: 2, memory: 8Gi}
