"""Runs on an embedded Ray. `tests/charts/test_batch_job.py` has one on a cluster."""

import psutil
import pytest
from PIL import Image

from afs.batch.ledger import Job
from afs.batch.on_ray.bundles import BUNDLE_BYTES, jobs_in, write_bundles
from afs.batch.on_ray.passes import Pool
from afs.batch.places.place import Entry
from tests.support.pictures import difference
from tests.support.processes import afs_process, eventually
from tests.support.runs import filled, outputs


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
    said = [line for line in run.log.read_text().splitlines() if "%" not in line]  # but for its progress
    assert said == [f"{12 - len(begun)} written, {len(begun)} already done, 0 failed"]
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
