"""What the chart renders, run on a local Ray cluster of several nodes and watched by Prometheus."""

import json
import math
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

import afs
from afs.serve.embedded import free_port
from tests.support.dashboards import TRAINING, queries
from tests.support.processes import Process, Prometheus, eventually
from tests.support.programs import ROOT, output
from tests.support.service import health

TOKEN = "cluster-token-0123456789"


@pytest.fixture(scope="module")
def cluster(render, minio, tmp_path_factory):
    folder, objects, port = tmp_path_factory.mktemp("cluster"), render(), free_port()
    service = objects["RayService", "afs"]["spec"]
    config = yaml.safe_load(service["serveConfigV2"])
    store, given = minio.settings("cluster"), config["applications"][0]["args"]
    # Here no init container fetches the models, and no load balancer needs waiting for.
    given |= {"port": port, "models_from_store": True, "s3": {"endpoint": minio.url, "bucket": "cluster"}}
    given["gateway"]["balancer_delay"] = 0
    (folder / "serve.yaml").write_text(yaml.dump(config))
    nodes = [{"num_cpus": 1}] + [  # the head's CPU is for the training
        {
            "num_cpus": group["template"]["spec"]["containers"][0]["resources"]["limits"]["cpu"],
            "resources": json.loads(shlex.split(group["rayStartParams"]["resources"])[0]),
        }
        for group in service["rayClusterConfig"]["workerGroupSpecs"]
    ]
    nodes = [node | {"metrics_export_port": free_port()} for node in nodes]
    commands = [
        ["serve", "run", "--non-blocking", "--address", "ADDRESS", str(folder / "serve.yaml")],
        ["afs", "train", "short", "--cluster", "ADDRESS", *TRAINING.split()],
    ]
    (folder / "plan.json").write_text(json.dumps({"nodes": nodes, "commands": commands}))

    output(sys.executable, "-m", "afs", "models", "push", env=os.environ | store)
    offline = {"AFS_MODELS": str(folder / "models"), "AFS_MODELS_FROM_STORE": "true", "PIP_NO_INDEX": "1"}
    command = [sys.executable, ROOT / "tests/charts/nodes.py", folder / "plan.json"]
    with (
        Prometheus(
            folder, [node["metrics_export_port"] for node in nodes], {"namespace": "faces", "afs": "afs"}
        ) as prometheus,
        Process(command, folder / "log", store | offline | {"AFS_TOKEN": TOKEN}) as process,
    ):
        process.said("ran serve")
        eventually(lambda: health(f"localhost:{port}") == "SERVING", 240)
        process.objects, process.prometheus, process.address = objects, prometheus, f"localhost:{port}"
        yield process


def test_helm_tests_swap_is_served_with_each_stage_on_its_own_node(cluster, tmp_path):
    [container] = cluster.objects["Pod", "afs-test"]["spec"]["containers"]
    env = {
        "SERVER": cluster.address,
        "AFS_TOKEN": TOKEN,
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    assert "likeness" in output(*container["command"], *container["args"], cwd=tmp_path, env=os.environ | env)
    for name in ("gateway", "inversion", "style", "synthesis"):
        [replica] = cluster.descendants(f"ServeReplica:afs:{name}")
        assert f"afs_{name},1" in " ".join(replica.parent().cmdline())  # its raylet's resources


def test_every_panel_and_alert_gets_data(cluster, portraits, blank):
    waiting = queries(cluster.objects)
    assert len(waiting) == 22
    client = afs.connect(cluster.address, token=TOKEN)

    def all_seen():
        for target in (portraits[1], blank):
            with suppress(afs.AfsError):
                client.swap(portraits[0], target, format="jpeg")
        waiting.difference_update(
            [query for query in waiting if any(map(math.isfinite, cluster.prometheus.values(query)))]
        )
        return not waiting

    with suppress(AssertionError):
        eventually(all_seen, 180)
    assert not waiting, cluster.log.read_text()[-3000:]
    cluster.said("ran afs")
