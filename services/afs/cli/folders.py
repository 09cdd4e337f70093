"""What `afs swap` and `afs anonymize` do when their input is a folder or a bucket."""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from afs.cli import options as o
from afs_models.errors import InvalidInputError

if TYPE_CHECKING:
    from afs.batch.run import Executor
    from afs.batch.tasks import Task
    from afs.batch.worker import Work
    from afs.sdk.engine import Engine
    from afs.settings import Settings

Into = Annotated[
    str,
    Option(
        "--output",
        "-o",
        metavar="PATH",
        help="A .png, .jpg, .webp or .tiff file; for a video, a video; for a folder, a folder or s3://BUCKET/PREFIX.",
    ),
]
Jobs = Annotated[
    int | None, Option(min=1, max=64, help="Files of a folder in flight at once, in each process.")
]
Workers = Annotated[int | None, Option(min=1, help="Do a folder on Ray Data, in this many processes.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Do a folder on this Ray cluster: HOST:PORT, or auto.")
]
MetricsPort = Annotated[int | None, Option(min=1, max=65535, help="Show a folder's progress to Prometheus.")]


@dataclass(frozen=True)
class Means:
    """The options that say where and how a folder is done, and not what is done to it."""

    server: str | None
    pack: str | None
    data: Path | None
    jobs: int | None
    workers: int | None
    cluster: str | None
    metrics_port: int | None

    @property
    def on_ray(self) -> bool:
        return bool(self.workers or self.cluster)

    def check_one_file(self, *outputs: str | None) -> None:
        if self.on_ray or self.metrics_port or any(_is_bucket(output or "") for output in outputs):
            raise InvalidInputError(
                "--workers, --cluster, --metrics-port and s3:// are for a folder as input"
            )


def is_folder(address: str) -> bool:
    return _is_bucket(address) or os.path.isdir(address)  # noqa: PTH112 (never raises)


def _is_bucket(address: str) -> bool:
    return address.startswith("s3://")


def run(
    task: "Task", folder: str, output: str, matte: str | None, reports: Sequence[Path], means: Means
) -> None:
    from afs.batch import review, stamp
    from afs.batch import run as batch
    from afs.batch.journal import REPORT
    from afs.batch.places import open_place
    from afs.batch.progress import Progress
    from afs.batch.released import released_stamps
    from afs.batch.worker import Work
    from afs.settings import read_settings

    if means.server and means.on_ray:
        raise InvalidInputError("a server does the work itself; use --jobs, and not --workers or --cluster")
    for path in reports:
        review.check_name(path)
    o.check_outputs(reports, [], overwrite=False)
    settings = read_settings(pack=means.pack, data=means.data)
    place = partial(open_place, settings=settings)
    work = Work(task, place(folder), place(output), place(matte) if matte else None)
    batch.check_places(work)

    engine = _engine(means)
    work = replace(work, task=task.prepared(engine))
    work.task.check(engine)
    maker = stamp.remote_maker(means.server, engine) if means.server else stamp.local_maker(settings)
    stamps = (
        stamp.stamp_of(task, maker, work.inputs, work.mattes),
        released_stamps(task, work.inputs, means.pack),
    )
    execute, progress = _executor(work, engine, settings, means), Progress()
    del engine  # on Ray, its models are needed no more
    with (
        progress.exported(means.metrics_port) if means.metrics_port else nullcontext(),
        batch.claimed(work, *stamps),
    ):
        batch.run(work, execute, progress)
        for path in reports:
            review.save(work, path)

    files = progress.summary.files
    print(progress.summary)
    if files.total() > files["written"] + files["already_done"]:
        print(f"Each file is listed in {work.outputs}/{REPORT}")
    if files["refused"]:
        sys.exit(1)
    if not files["written"] + files["already_done"]:
        raise InvalidInputError(f"{work.inputs} holds no photos or videos")


def _engine(means: Means) -> "Engine":
    import afs

    if means.on_ray:  # it only inverts the faces that were named, and leaves the GPUs to the workers
        return afs.load(means.pack, data=means.data, device="cpu")
    return o.open_engine(means.server, means.pack, means.data)


def _executor(work: "Work", engine: "Engine", settings: "Settings", means: Means) -> "Executor":
    from afs.batch.in_process import on_this_machine, through_server
    from afs.batch.on_ray import on_ray

    if means.on_ray:
        return partial(on_ray, work, settings, means.cluster, means.workers, means.jobs)
    return partial(through_server if means.server else on_this_machine, work, engine, means.jobs)
