# From the repository's root:
#   docker build -f services/Dockerfile -t afs:0.1.0 .
#   docker build -f services/Dockerfile -t afs:0.1.0-cuda --build-arg TORCH=cu130 .
# Torch's wheels bring their own CUDA libraries, so both images have the same base.

# Any Debian with Python 3.11 or later, whose `pip` may install.
ARG BASE=python:3.11-slim
FROM ${BASE}
ARG TORCH=cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/${TORCH}

# KubeRay's start-up scripts call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir --index-url "${TORCH_INDEX}" "torch>=2.13,<2.15" torchvision

# The libraries come before the source, so that a change to it makes only a small new layer.
COPY pyproject.toml LICENSE /src/
RUN mkdir -p /src/afs_models /src/services/afs && touch /src/README.md \
    && pip install --no-cache-dir "/src[batch,serve,train]" && pip uninstall -y afs
COPY README.md /src/
COPY afs_models /src/afs_models
COPY services/afs /src/services/afs
RUN pip install --no-cache-dir --no-deps /src && rm -r /src

# Without the bootstrap file, Ray asks cloud metadata addresses about its host.
RUN useradd --uid 1000 --create-home afs \
    && install -d -o afs /models \
    && echo "provider: {type: local}" > /home/afs/ray_bootstrap_config.yaml
USER 1000
WORKDIR /home/afs
# GKE mounts NVIDIA's driver in /usr/local/nvidia, and leaves it to the image to look there.
ENV AFS_MODELS=/models LD_LIBRARY_PATH=/usr/local/nvidia/lib64
EXPOSE 9000
CMD ["afs", "serve"]
