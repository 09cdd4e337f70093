# From the repository's root:
#   docker build -f services/Dockerfile -t afs:0.1.0 .
#   docker build -f services/Dockerfile -t afs:0.1.0-cuda --build-arg TORCH=cu130 .
# Torch's wheels bring their own CUDA libraries, so both images have the same base.
FROM python:3.11-slim
ARG TORCH=cpu

# KubeRay's start-up scripts call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir --index-url "https://download.pytorch.org/whl/${TORCH}" "torch>=2.13,<2.15" torchvision

COPY pyproject.toml README.md LICENSE /src/
COPY afs_models /src/afs_models
COPY services/afs /src/services/afs
RUN pip install --no-cache-dir "/src[serve,train]" && rm -r /src

# Without the bootstrap file, Ray asks cloud metadata addresses about its host.
RUN useradd --uid 1000 --create-home afs \
    && install -d -o afs /models \
    && echo "provider: {type: local}" > /home/afs/ray_bootstrap_config.yaml
USER 1000
WORKDIR /home/afs
ENV AFS_MODELS=/models
EXPOSE 9000
CMD ["afs", "serve"]
