"""Real programs that tests run against: from the PATH, or installed once from conda-forge or Debian."""

import os
import shutil
import subprocess
from pathlib import Path

import platformdirs
import pytest

ROOT = Path(__file__).parents[2]
DEBIAN = {"chromium": "chromium", "promtool": "prometheus"}
PREFIX = platformdirs.user_cache_path("afs") / "test-programs"
CONDA = {
    "minio": "minio-server",
    "prometheus": "prometheus",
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
    if name in DEBIAN:
        return _from_debian(name)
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


def _from_debian(name):
    """Only CI may change the system; a developer installs these by hand."""
    if not shutil.which(name) and os.environ.get("CI") and os.geteuid() == 0:
        subprocess.run(
            f"apt-get update -q && apt-get install -qy --no-install-recommends {DEBIAN[name]}", shell=True
        )
    return shutil.which(name) or missing(f"{name} is not on the PATH; Debian's package {DEBIAN[name]} has it")


def output(*command, timeout=300, **options):
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout, **options)
    assert run.returncode == 0, run.stdout[-3000:] + run.stderr[-3000:]
    return run.stdout
