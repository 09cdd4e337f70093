"""Servers that tests start, on loopback, and end by their process id."""

import json
import os
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from contextlib import suppress

import psutil

from afs.serve.embedded import free_port
from tests.support.programs import program

S3_KEYS = {"AWS_ACCESS_KEY_ID": "afs-test", "AWS_SECRET_ACCESS_KEY": "afs-test-secret"}


def eventually(check, timeout=60, pause=0.25):
    """The first true value of `check`, which may fail until then."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with suppress(OSError):
            if value := check():
                return value
        time.sleep(pause)
    value = check()
    assert value, f"still false after {timeout} s"
    return value


def get(url):
    with urllib.request.urlopen(url, timeout=10) as response:
        return response.read().decode()


class Process:
    def __init__(self, command, log, env=None):
        self.command, self.log, self.env = list(map(str, command)), log, os.environ | (env or {})
        self.start()

    def start(self):
        with self.log.open("a") as file:
            self.process = psutil.Popen(self.command, stdout=file, stderr=subprocess.STDOUT, env=self.env)

    def said(self, text, timeout=240):
        eventually(lambda: text in self.log.read_text() or self.process.poll() is not None, timeout)
        assert text in self.log.read_text(), self.log.read_text()[-5000:]
        return self

    def descendants(self, title=""):
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                found += [child] if title in " ".join(child.cmdline()) else []
        return found

    def survivors_of(self, signal):
        children = self.descendants()
        self.process.send_signal(signal)
        return self.survivors(children)

    def survivors(self, children):
        assert len(children) > 5 and self.process.wait(60) == 0
        return [p for p in psutil.wait_procs(children, 10)[1] if p.status() != psutil.STATUS_ZOMBIE]

    def stop(self):
        if self.process.poll() is None:
            children = self.descendants()
            self.process.terminate()
            for survivor in psutil.wait_procs([self.process, *children], 60)[1]:
                with suppress(psutil.Error):
                    survivor.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def afs_process(*arguments, log, env=None):
    return Process([sys.executable, "-m", "afs", *arguments], log, env)


class Minio(Process):
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        user, password = S3_KEYS.values()
        env = {
            "MINIO_ROOT_USER": user,
            "MINIO_ROOT_PASSWORD": password,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
        }
        address = f"--address=127.0.0.1:{self.port}"
        super().__init__(
            [program("minio"), "server", address, f"--certs-dir={folder}/certs", folder / "data"],
            folder / "log",
            env,
        )

    def start(self):
        super().start()
        eventually(lambda: get(f"{self.url}/minio/health/cluster") == "")

    def settings(self, bucket):
        return S3_KEYS | {"AFS_S3__ENDPOINT": self.url, "AFS_S3__BUCKET": bucket}


class Prometheus(Process):
    def __init__(self, folder, ports, labels=None):
        self.url = f"http://127.0.0.1:{free_port()}"
        targets = [{"targets": [f"127.0.0.1:{port}" for port in ports], "labels": labels or {}}]
        config = {
            "global": {"scrape_interval": "1s"},
            "scrape_configs": [{"job_name": "afs", "static_configs": targets}],
        }
        (folder / "prometheus.json").write_text(json.dumps(config))
        options = [f"--config.file={folder}/prometheus.json", f"--storage.tsdb.path={folder}/tsdb"]
        super().__init__(
            [program("prometheus"), *options, f"--web.listen-address={self.url[7:]}"],
            folder / "prometheus.log",
        )
        eventually(lambda: get(f"{self.url}/-/ready"))

    def values(self, query):
        reply = json.loads(get(f"{self.url}/api/v1/query?{urllib.parse.urlencode({'query': query})}"))
        return [float(series["value"][1]) for series in reply["data"]["result"]]
