"""The batch job's command, with its role's keys, on three local Ray nodes of which one is killed."""

import io
import json
import os
import shlex
import sys
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

import afs
from afs.serve.embedded import free_port
from tests.support.dashboards import panel_queries
from tests.support.pictures import difference, encoded, scene
from tests.support.processes import Process, Prometheus, afs_process, eventually
from tests.support.programs import ROOT, output
from tests.support.runs import VersionedBucket, fates, filled

# Every process imports this. It notes who loads models and who reads the protected person, and it
# dies of one file, as a decoder might.
SITECUSTOMIZE = """
import os, sys

def note(name):
    with open(os.path.join(os.path.dirname(__file__), name), "a") as log:
        print(os.getpid(), file=log)

def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith("face_landmark.tflite"):
        note("loads")
    if event == "http.client.send" and b"/protected/grace.json " in arguments[1][:200]:
        note("readers")
    if event == "http.client.send" and b"/in/poison " in arguments[1][:200]:
        os.kill(os.getpid(), 9)

sys.addaudithook(watch)
"""
SAY_HOW_TO_JOIN = """
import json, os, sys
own = {name: value for name, value in os.environ.items() if name.startswith(("RAY_", "HOME"))}
print("join", json.dumps(own | {"RAY_" + "address".upper(): sys.argv[1]}))
"""
NAMES = [f"{n:02} é.png" for n in range(12)]


@pytest.fixture
def bucket(minio, monkeypatch):
    """The store, with the accounts that the chart makes."""
    bucket = VersionedBucket(minio)
    for name, value in minio.settings(bucket.name).items():
        monkeypatch.setenv(name, value)
    keys = {f"{role}_SECRET_KEY": f"secret-of-{role}" for role in ("ADMIN", "GATEWAY", "STAGES", "BATCH")}
    env = os.environ | keys | {"MINIO": minio.url[7:], "BUCKET": bucket.name}
    output(sys.executable, ROOT / "charts/afs/files/minio_accounts.py", env=env)
    return bucket


@pytest.fixture
def cluster(bucket, tmp_path):
    """A head without CPUs and two nodes of one each, so that a lost worker has nowhere to start again."""
    folder = filled(tmp_path / "cluster", {"sitecustomize.py": SITECUSTOMIZE.encode()})
    nodes = [{"num_cpus": 0}, {"num_cpus": 1}, {"num_cpus": 1, "resources": {"doomed": 1}}]
    plan = {"nodes": nodes, "commands": [["python", "-c", SAY_HOW_TO_JOIN, "ADDRESS"]]}
    (folder / "plan.json").write_text(json.dumps(plan))
    env = {"AWS_ACCESS_KEY_ID": "afs-batch", "AWS_SECRET_ACCESS_KEY": "secret-of-BATCH"}
    env["PYTHONPATH"] = f"{folder}:{ROOT}:{ROOT}/services"
    with Process(
        [sys.executable, ROOT / "tests/charts/nodes.py", folder / "plan.json"], folder / "log", env
    ) as ray:
        [line] = (line for line in ray.said("ran python").log.read_text().splitlines() if line[:5] == "join ")
        ray.joining = env | json.loads(line[5:])
        ray.noted = lambda name: Counter(map(int, (folder / name).read_text().split()))
        yield ray


def test_it_anonymises_a_prefix_though_a_node_dies_and_a_file_kills_its_worker(
    render, cluster, bucket, local, faces, tmp_path
):
    person, grace = (scene((190, 200), (face, 170, 10, 20)) for face in faces[1:3])
    afs.load().protect("grace", [grace])
    files = dict.fromkeys(NAMES, encoded(person)) | {"grace.png": encoded(grace), "poison": b"?"}
    bucket.fill({f"batch/in/{name}": data for name, data in files.items()})
    arguments = f"anonymize,{bucket.url}/batch/in,-o,{bucket.url}/batch/out"
    objects, port = render(f"--set=batch.enabled=true,batch.args={{{arguments}}}"), free_port()
    [job] = (item for (kind, _), item in objects.items() if kind == "RayJob")
    _, *command, _ = shlex.split(job["spec"]["entrypoint"])  # between `afs` and the metrics' port

    with (
        Prometheus(tmp_path, [port], {"namespace": "faces", "afs": "afs"}) as prometheus,
        afs_process(*command, port, log=tmp_path / "log", env=cluster.joining) as run,
    ):
        [raylet] = (process for process in cluster.descendants("doomed,1") if process.name() == "raylet")
        eventually(lambda: len(cluster.noted("loads")) == 3, 300)  # in the command, and in two workers
        eventually(lambda: len(bucket.writes("batch/out/")) >= 2, 120, 0.05)
        for process in (raylet, *raylet.children(recursive=True)):
            process.kill()
        assert len(bucket.writes("batch/out/")) < len(NAMES)
        for query in panel_queries(objects, "batch"):
            eventually(lambda query=query: any(prometheus.values(query)))
        assert run.process.wait(900) == 1

    report, written = bucket.get("batch/out/.afs/report.jsonl"), [*NAMES, "grace.png"]
    assert fates(report) == {name: name for name in written} | {"poison": "CRASHED"}, run.log.read_text()
    assert bucket.writes("batch/out/") == dict.fromkeys(written, 1)
    assert "Traceback" not in run.log.read_text()
    loads = cluster.noted("loads")
    assert set(loads.values()) == {loads[run.process.pid]}  # once in each, as in the command

    # One stranger, whichever worker drew them. The protected person is hidden, though no worker read the store.
    first, *others = (Image.open(io.BytesIO(bucket.get(f"batch/out/{name}"))) for name in NAMES)
    assert max(difference(first, other) for other in others) < 0.1 < difference(first, person)
    # By the picture, as a worker that is killed just after it writes leaves no result in the report.
    assert not [face for face in local.detect(bucket.get("batch/out/grace.png")) if not face.problem]
    assert loads.keys() & cluster.noted("readers") == {run.process.pid}

    # The cast is gone with the command.
    eventually(lambda: not cluster.descendants("ray::Coordinator"))
    state = {found.object_name for found in bucket.client.list_objects(bucket.name, "batch/out/.afs", True)}
    assert state == {f"batch/out/.afs{name}" for name in ("-run", "/report.jsonl", "/summary.json")}
    assert not list(Path(cluster.joining["RAY_TMPDIR"]).rglob("ray_spilled_objects*/*"))
