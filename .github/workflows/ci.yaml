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
