"""One Helm release of the chart, and a pod from which to call it."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import eventually
from tests.support.programs import ROOT, output, program

CHART, PATIENCE = ROOT / "charts/afs", 900  # seconds
QUICK_SCALING = "settings.synthesis.downscale_delay=20,settings.gateway.downscale_delay=20,autoscaler.idleSeconds=10,retireSeconds=60"
CONNECT = 'import afs; engine = afs.connect("afs:9000"); a, b = (engine.sample(n).data for n in (18, 0))\n'


def image_values(variable):
    return "--set=image.repository={},image.tag={}".format(*os.environ[variable].rsplit(":", 1))


class Release:
    def __init__(self, namespace):
        self.namespace = namespace

    def kubectl(self, *arguments, **options):
        return output(program("kubectl"), "-n", self.namespace, *arguments, timeout=PATIENCE, **options)

    def helm(self, *arguments):
        return output(program("helm"), "-n", self.namespace, *arguments, timeout=PATIENCE)

    def apply(self, kind, name, api="v1", **body):
        manifest = {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **body}
        self.kubectl("apply", "-f", "-", input=json.dumps(manifest))

    def install(self):
        files = filter(None, (CHART / "values-small.yaml", os.environ.get("E2E_VALUES")))
        self.helm(
            *("upgrade", "--install", "afs", CHART, "--create-namespace", image_values("E2E_IMAGE")),
            *(f"--values={file}" for file in files),
            f"--set={QUICK_SCALING},networkPolicy.monitoringNamespace={self.namespace}",
        )
        token = {"name": "AFS_TOKEN", "valueFrom": {"secretKeyRef": {"name": "afs", "key": "token"}}}
        caller = {
            "name": "caller",
            "image": os.environ["E2E_IMAGE"],
            "command": ["sleep", "14400"],
            "env": [token],
        }
        self.apply("Pod", "caller", spec={"containers": [caller], "terminationGracePeriodSeconds": 0})
        self.kubectl(
            "wait", "--for=condition=Ready", f"--timeout={PATIENCE}s", "rayservice/afs", "pod/caller"
        )

    def upgrade(self, *options):
        self.helm("upgrade", "afs", CHART, "--reuse-values", *options)

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "-o", "json"))

    def pods(self, component):
        found = self.get("pods", "-l", f"app.kubernetes.io/component={component}")["items"]
        return {pod["metadata"]["name"]: pod for pod in found}

    def clusters(self):
        return {cluster["metadata"]["name"] for cluster in self.get("rayclusters")["items"]}

    def run(self, pod, *command, container="ray"):
        return self.kubectl("exec", pod, "-c", container, "--", *command).strip()

    def python(self, code):
        """What `code` prints in the caller's pod, where it has an `engine` and two portraits, `a` and `b`."""
        return self.run("caller", "python", "-c", CONNECT + code, container="caller")

    def replicas(self, deployment):
        """The pods of the running replicas, by Serve's own account."""
        [head], pods = self.pods("head"), self.pods(deployment)
        ask = 'wget -qO- --header "Authorization: Bearer $RAY_AUTH_TOKEN" localhost:8265/api/serve/applications/'
        deployments = json.loads(self.run(head, "sh", "-c", ask))["applications"]["afs"]["deployments"]
        names = {pod["status"].get("podIP"): name for name, pod in pods.items()}
        return {
            replica["replica_id"]: names.get(replica["node_ip"])
            for replica in deployments[deployment]["replicas"]
            if replica["state"] == "RUNNING"
        }

    def until(self, check):
        return eventually(check, PATIENCE, pause=5)

    @contextmanager
    def load(self, callers, pause):
        """Swaps from the caller's pod while the block runs. None is retried, and all must succeed."""
        script = Path(__file__).with_name("swaps.py").read_text()
        command = [
            program("kubectl"),
            "-n",
            self.namespace,
            "exec",
            "-i",
            "caller",
            "--",
            "python",
            "-c",
            script,
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*command, str(callers), str(pause)], **pipes) as process:
            assert process.stdout.readline() == "started\n"
            try:
                yield
            finally:
                ends = json.loads(process.communicate("stop\n", PATIENCE)[0])
        print(f"{callers} callers: {ends}")
        assert list(ends) == ["OK"]
