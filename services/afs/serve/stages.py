"""A deployment for each stage. It adds batching within bounded memory, and metrics."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import ray
from ray import serve
from ray._private.utils import get_num_cpus
from ray.serve import metrics

from afs.serve.memory import LARGE_BYTES, LARGE_PIXELS, Releaser
from afs.serve.observe import SECONDS, failure
from afs.settings import Settings, Stage
from afs.storage.models import pack_of
from afs_models.errors import AfsError
from afs_models.media.credentials import Credentials
from afs_models.media.photo import pixel_count
from afs_models.media.source import PhotoFile
from afs_models.video.jobs import Steps, TrackingJob, VideoJob, advance

BATCH_PIXELS = 100_000_000  # eight photos from a phone, and less than the largest that one job may bring


def each_or_error(stage: Callable[[Sequence[Any]], list[Any]], jobs: Sequence[Any]) -> list[Any]:
    """Failures come back as values, and only to the job that caused them."""
    try:
        return stage(jobs)
    except Exception as error:
        if len(jobs) == 1:
            return [failure(error)]
    return [each_or_error(stage, [job])[0] for job in jobs]


def groups(jobs: Sequence[Any]) -> Iterator[list[Any]]:
    """A stage decodes all the photos of a batch at once, so large ones go alone."""
    group: list[Any] = []
    total = 0
    for job in jobs:
        pixels = _pixels(job)
        if group and total + pixels > BATCH_PIXELS:
            yield group
            group, total = [], 0
        group.append(job)
        total += pixels
    yield group


def _pixels(job: Any) -> int:
    photo = getattr(job, "photo", None)
    return pixel_count(photo.data) if isinstance(photo, PhotoFile) else 0


def _is_large(job: Any) -> bool:
    photo = getattr(job, "photo", None)
    return isinstance(photo, PhotoFile) and (len(photo.data) > LARGE_BYTES or _pixels(job) > LARGE_PIXELS)


def _undecoded(job: Any) -> Any:
    """A file keeps its pixels once decoded. Those of a copy go when its group is done."""
    return replace(job, photo=copy(job.photo)) if getattr(job, "photo", None) else job


def _load(name: str, settings: Settings, own: Stage) -> Any:
    # Imported here, so that the gateway and the process that builds the graph stay without torch.
    import cv2
    import torch

    from afs_models.packs.pack import Pack
    from afs_models.stages.inversion import Inversion
    from afs_models.stages.style import Style
    from afs_models.stages.synthesis import Synthesis

    cores = int(get_num_cpus())  # the container's, where it has a limit
    threads = own.threads or (1 if name == "style" else math.ceil(own.cpus) if own.cpus >= 1 else cores)
    torch.set_num_threads(threads)
    cv2.setNumThreads(threads)
    pack = Pack(pack_of(settings), settings.models, "cuda" if own.gpus else "cpu", settings.precision)
    stage: Inversion | Style | Synthesis
    if name == "synthesis":
        stage = Synthesis(pack, Credentials.read(settings.c2pa_certificate, settings.c2pa_key))
    else:
        stage = Inversion(pack) if name == "inversion" else Style(pack)
    stage.warm_up()
    return partial(_each_list, stage) if name == "style" else stage


def _each_list(style: Callable[[Sequence[Any]], list[Any]], lists: Sequence[list[Any]]) -> list[list[Any]]:
    """The style stage's jobs come in a list for each call."""
    codes = iter(style(list(chain(*lists))))
    return [list(islice(codes, len(jobs))) for jobs in lists]


def _video_steps(stage: Any, job: VideoJob) -> Steps[object]:
    from afs_models.video.pasting import Pasting
    from afs_models.video.tracking import Tracking

    return Tracking(stage)(job) if isinstance(job, TrackingJob) else Pasting(stage)(job)


class StageReplica:
    def __init__(self, name: str, settings: Settings) -> None:
        own: Stage = getattr(settings, name)
        self.worker = ThreadPoolExecutor(1)  # leaves the event loop free to queue and to cancel
        self.stage = self.worker.submit(_load, name, settings, own).result()
        self.releaser, self.video_turn = Releaser(), asyncio.Lock()
        self.run.set_max_batch_size(own.batch_size)  # type: ignore[attr-defined]
        self.run.set_batch_wait_timeout_s(own.batch_wait)  # type: ignore[attr-defined]
        self.seconds = metrics.Histogram("afs_stage_seconds", "Time that a batch takes.", SECONDS)
        self.batch = metrics.Histogram("afs_batch_size", "Jobs in a batch.", [1, 2, 4, 8, 16, 32, 64])
        # Ray estimates a histogram's sum from its buckets, so exact totals need counters.
        self.jobs = metrics.Counter("afs_stage_jobs", "Jobs done.")
        self.busy = metrics.Counter("afs_stage_busy_seconds", "Time spent on batches.")
        self.video_seconds = metrics.Counter("afs_stage_video_seconds", "Time spent on videos' jobs.")

    @serve.batch
    async def run(self, jobs: list[Any]) -> list[Any | AfsError]:
        start = time.perf_counter()
        results, large = await asyncio.wrap_future(self.worker.submit(self._work, jobs))
        if large:
            self.releaser.soon()
        self.seconds.observe(seconds := time.perf_counter() - start)
        self.busy.inc(seconds)
        self.jobs.inc(len(jobs))
        self.batch.observe(len(jobs))
        return results

    def _work(self, jobs: list[Any]) -> tuple[list[Any], bool]:
        results = []
        for group in groups(jobs):
            results += each_or_error(self.stage, [_undecoded(job) for job in group])
        return results, any(map(_is_large, jobs))

    async def video(self, job: VideoJob) -> object:
        """Frame by frame and one job at a time, so that a batch of photos waits for one frame at most."""
        async with self.video_turn:
            start, steps = time.perf_counter(), _video_steps(self.stage, job)
            try:
                while not (done := await asyncio.wrap_future(self.worker.submit(advance, steps))):
                    pass
                return done.value
            except Exception as error:
                return failure(error)
            finally:
                self.video_seconds.inc(time.perf_counter() - start)

    async def node(self) -> str:
        return str(ray.get_runtime_context().get_node_id())

    async def warm(self) -> bool:
        """A replica answers only once its models are loaded and have run."""
        return True
