"""Runs on Ray Data: on a cluster of three local nodes, of which one is killed, and on an embedded Ray."""

import io
import json
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest
from PIL import Image

import afs
from afs.batch.ledger import Job
from afs.batch.on_ray.bundles import BUNDLE_BYTES, jobs_in, write_bundles
from afs.batch.on_ray.passes import Pool
from afs.batch.places.place import Entry
from afs.serve.embedded import free_port
from tests.support.pictures import difference, encoded
from tests.support.processes import S3_KEYS, Process, Prometheus, afs_process, eventually
from tests.support.programs import ROOT
from tests.support.runs import fates, filled, outputs, records

# Every process of the nodes imports this. It notes each load of the nudity screen and each look at the
# store, and it dies of one file, as a decoder might.
SITECUSTOMIZE = """
import os, sys

def note(name):
    with open(os.path.join(os.path.dirname(__file__), name), "a") as log:
        print(os.getpid(), file=log)

def watch(event, arguments):
    if event == "open" and "face_landmark" in str(arguments[0]):
        note("loads")
    if event == "open" and str(arguments[0]).endswith("protected/grace.json"):
        note("readers")
    if event == "http.client.send" and str(arguments[1][:200]).count("/in/poison "):
        os.kill(os.getpid(), 9)

sys.addaudithook(watch)
"""
TELL = "import json, os, sys; json.dump(dict(os.environ, RAY_ADDRESS=sys.argv[1]), open(sys.argv[2], 'w'))"


@pytest.fixture
def cluster(minio, tmp_path):
    """A head without CPUs and two nodes of one each, so that a lost worker has nowhere to start again."""
    folder = filled(tmp_path / "cluster", {"sitecustomize.py": SITECUSTOMIZE.encode()})
    nodes = [{"num_cpus": 0}, {"num_cpus": 1}, {"num_cpus": 1, "resources": {"doomed": 1}}]
    commands = [["python", "-c", TELL, "ADDRESS", str(folder / "environment")]]
    (folder / "plan.json").write_text(json.dumps({"nodes": nodes, "commands": commands}))
    env = S3_KEYS | {"AWS_ENDPOINT_URL": minio.url, "PYTHONPATH": f"{folder}:{ROOT}:{ROOT}/services"}
    with Process(
        [sys.executable, ROOT / "tests/charts/nodes.py", folder / "plan.json"], folder / "log", env
    ) as ray:
        ray.said("ran python")
        ray.folder, ray.environment = folder, json.loads((folder / "environment").read_text())
        yield ray


def test_a_bucket_is_anonymised_though_a_node_dies_and_a_file_kills_its_worker(
    cluster, bucket, small, tmp_path
):
    afs.load(data=tmp_path / "data").protect("grace", [small[2]])
    names = [f"{n:02} é.png" for n in range(16)]
    bucket.fill({f"in/{name}": encoded(small[1]) for name in names})
    bucket.fill({"in/grace.png": encoded(small[2]), "in/poison": b"?"})
    port = free_port()
    command = ["anonymize", f"{bucket.url}/in", "-o", f"{bucket.url}/out", "--data", tmp_path / "data"]
    command += ["--cluster", "auto", "--metrics-port", port]

    with (
        Prometheus(tmp_path, [port]) as prometheus,
        afs_process(*command, log=tmp_path / "log", env=cluster.environment) as run,
    ):
        [raylet] = [process for process in cluster.descendants("doomed,1") if process.name() == "raylet"]
        eventually(
            lambda: len(set((cluster.folder / "loads").read_text().split())) == 3, 300
        )  # and the command
        eventually(lambda: bucket.writes("out/").total() >= 3, 120, 0.05)
        for process in (raylet, *raylet.children(recursive=True)):
            process.kill()
        assert bucket.writes("out/").total() < len(names)
        assert run.process.wait(600) == 1
        assert prometheus.values('max_over_time(afs_batch_files_total{status="written"}[1h])')[0] > 0
        assert prometheus.values("max_over_time(afs_batch_files_waiting[1h])") == [18]

    report = bucket.get("out/.afs/report.jsonl")
    assert fates(report) == {name: name for name in (*names, "grace.png")} | {"poison": "CRASHED"}
    assert bucket.writes("out/") == dict.fromkeys([*names, "grace.png"], 1)
    assert "Traceback" not in run.log.read_text()

    # One stranger, though several processes made them; and the protected person is hidden.
    first, *others = (Image.open(io.BytesIO(bucket.get(f"out/{name}"))) for name in names)
    assert max(difference(first, other) for other in others) < 0.1 < difference(first, small[1])
    assert records(report)["grace.png"]["result"]["faces"][0]["reason"] == "PROTECTED_PERSON"
    loads, readers = (Counter((cluster.folder / name).read_text().split()) for name in ("loads", "readers"))
    assert len(set(loads.values())) == 1  # as often in each worker as in the command, which loads them once
    assert set(loads) & set(readers) == {str(run.process.pid)}  # no worker needs to see the store

    # The cast is gone with the command.
    eventually(lambda: not cluster.descendants("ray::Coordinator"))
    state = {found.object_name for found in bucket.client.list_objects(bucket.name, "out/.", recursive=True)}
    assert state == {"out/.afs-run", "out/.afs/report.jsonl", "out/.afs/summary.json"}
    assert not list(Path(cluster.environment["RAY_TMPDIR"]).rglob("ray_spilled_objects*/*"))


def test_a_killed_run_is_finished_by_embedded_workers(swap, source, jpegs, tmp_path):
    filled(tmp_path / "in", {f"{n:02}.jpg": jpegs[1] for n in range(12)})
    command, out = ["swap", source, "in", "-o", "out"], tmp_path / "out"
    with afs_process(*command, "--jobs", 1, log=tmp_path / "first") as run:
        eventually(lambda: (out / "01.jpg").exists(), 300, 0.02)
        run.process.kill()
    begun = outputs(out)

    with afs_process(*command, "--workers", 2, log=tmp_path / "second") as run:
        eventually(lambda: run.descendants("MapWorker"), 300)
        children = run.descendants()
        assert run.process.wait(300) == 0
    assert run.log.read_text() == f"{12 - len(begun)} written, {len(begun)} already done, 0 failed\n"
    assert len(begun) < 12 and outputs(out).items() > begun.items()
    assert max(difference(Image.open(out / "00.jpg"), Image.open(out / name)) for name in outputs(out)) < 0.1
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(children, 10)[1])


@pytest.mark.parametrize(
    ("workers", "device", "resources", "pool"),
    [
        (None, "auto", {"CPU": 8}, (8, 0)),
        (None, "auto", {"CPU": 8, "GPU": 2}, (2, 1)),
        (None, "cpu", {"CPU": 8, "GPU": 2}, (8, 0)),
        (7, "cuda", {"CPU": 8, "GPU": 2}, (7, 0.25)),
        (None, "auto", {}, (1, 0)),
    ],
)
def test_workers_share_what_the_cluster_has(workers, device, resources, pool):
    assert Pool.fitted(workers, device, resources) == pool


def test_a_large_file_ends_its_bundle(tmp_path):
    sizes = [BUNDLE_BYTES, BUNDLE_BYTES, 1, 1, 1, 1]
    jobs = [Job(Entry(f"{n}\udce9", size, "v", 1.5, 2.5), None) for n, size in enumerate(sizes)]
    assert write_bundles(jobs, 3, tmp_path / "bundles") == 4
    bundles = list(map(jobs_in, (tmp_path / "bundles").read_text().splitlines()))
    assert bundles == [jobs[:1], jobs[1:2], jobs[2:5], jobs[5:]]
