"""The chart on real pods, in the cluster of KUBECONFIG, which must have KubeRay. Run by `make e2e`.

E2E_IMAGE and E2E_NEXT_IMAGE are two tags of the image that the cluster can get. E2E_VALUES may name
a file of values that the cluster needs, and E2E_PROMETHEUS another image of Prometheus.
With E2E_KEEP, the namespace afs-e2e is left for a look, and for the next run.
"""

import os

import pytest

from tests.e2e.release import Release

collect_ignore_glob = [] if "E2E_IMAGE" in os.environ else ["test_*"]


@pytest.fixture(scope="session")
def release():
    release = Release("afs-e2e")
    try:
        release.install()
        yield release
    finally:
        print(release.kubectl("get", "pods,rayservices,rayjobs", "-o", "wide"))
        if not os.environ.get("E2E_KEEP"):
            release.kubectl("delete", "namespace", release.namespace, "--wait=false")
