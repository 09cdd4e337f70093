name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11", cache: pip}
      - uses: mamba-org/setup-micromamba@v2  # the tests install MinIO, Helm and the rest with it
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends prometheus
      - run: .ci/run

  image:
    runs-on: ubuntu-latest
    strategy:
      matrix: {torch: [cpu, cu130]}
    steps:
      - uses: actions/checkout@v4
      - run: docker build -f services/Dockerfile -t afs --build-arg TORCH=${{ matrix.torch }} .
      - run: docker run --rm afs afs demo

  e2e:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11", cache: pip}
      - uses: helm/kind-action@v1
        with: {cluster_name: kind}
      - run: |
          helm repo add kuberay https://ray-project.github.io/kuberay-helm/
          helm install kuberay kuberay/kuberay-operator --version 1.7.0 -n kuberay --create-namespace --wait
      - run: |
          docker build -f services/Dockerfile -t afs:0.1.0 -t afs:next .
          kind load docker-image afs:0.1.0 afs:next
      - run: make e2e
        env: {CI: "true", PIP_EXTRA_INDEX_URL: "https://download.pytorch.org/whl/cpu"}  # to fit the disk
