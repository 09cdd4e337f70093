# A small CPU cluster on which any one pod can be lost: 10 cores at rest, and 30 at most.
settings:
  gateway: {min_replicas: 2, max_replicas: 2}
  inversion: {min_replicas: 2, max_replicas: 8}
  style: {min_replicas: 2, max_replicas: 2}
  synthesis: {min_replicas: 2, max_replicas: 16, cpus: 1}

pods:
  synthesis:
    resources:
      limits: {cpu: 1}
