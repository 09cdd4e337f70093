"""Real programs that tests run against: from the PATH, or installed once from conda-forge."""

import os
import shutil
import subprocess
from pathlib import Path

import platformdirs
import pytest

PREFIX = platformdirs.user_cache_path("afs") / "test-programs"
CONDA = {
    "minio": "minio-server",
    "prometheus": "prometheus",
    "promtool": "prometheus",
    "grpcurl": "grpcurl",
    "buf": "buf",
    "exiftool": "exiftool",
    "helm": "kubernetes-helm",
    "kubectl": "kubernetes-client",
    "kube-apiserver": "kubernetes-server",
    "etcd": "etcd",
}


def missing(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(why)


def program(name):
    if name == "chromium":
        return _chromium()
    installed = PREFIX / "bin" / name
    if not installed.exists() and (found := shutil.which(name)):
        return found
    if not installed.exists():
        if not shutil.which("micromamba"):
            missing(f"{name} is not on the PATH, and there is no micromamba to install it with")
        verb = "install" if (PREFIX / "conda-meta").exists() else "create"
        command = ["micromamba", verb, "-qy", "-p", PREFIX, "-c", "conda-forge", *sorted(set(CONDA.values()))]
        if (run := subprocess.run(command, capture_output=True, text=True)).returncode:
            missing(f"cannot install {name} from conda-forge: {run.stderr[-300:]}")
    return str(installed)


def _chromium():
    if not shutil.which("chromium") and os.environ.get("CI") and os.geteuid() == 0:
        subprocess.run(
            "apt-get update -q && apt-get install -qy --no-install-recommends chromium", shell=True
        )
    return shutil.which("chromium") or missing("chromium is not on the PATH")


def output(*command, **options):
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr[-3000:]
    return run.stdout


ROOT = Path(__file__).parents[2]
