# GPUs for inversion and synthesis, with the CUDA image. Detection and compositing run on the CPU,
# so four replicas share each GPU.
image:
  tag: 0.1.0-cuda

settings:
  gateway: {min_replicas: 2, max_replicas: 8}
  inversion: {min_replicas: 4, max_replicas: 16, cpus: 1, gpus: 0.25, batch_size: 8}
  style: {min_replicas: 2, max_replicas: 4, batch_size: 32}
  synthesis: {min_replicas: 4, max_replicas: 16, cpus: 1, gpus: 0.25, batch_size: 8}

pods:
  inversion: &gpu
    replicasPerPod: 4
    resources:
      requests: {memory: 24Gi}
      limits: {cpu: 4, memory: 32Gi, nvidia.com/gpu: 1}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  synthesis: *gpu

training:
  args: [--preset, paper, --gpu]
  resources:
    limits: {cpu: 4, memory: 24Gi, nvidia.com/gpu: 1}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}

batch:
  resources:
    limits: {cpu: 4, memory: 24Gi, nvidia.com/gpu: 1}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
