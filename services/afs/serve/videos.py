"""A streaming call on a video, as the gateway sees it: bytes to a worker, and progress and bytes back."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import ray
from google.protobuf.message import Message
from ray.serve.handle import DeploymentHandle
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from afs.api.service import Service
from afs.api.video import report_message, task_of
from afs.errors import DeadlineError, UnavailableError
from afs.serve.admission import Budget
from afs.serve.observe import GatewayMetrics, log, request_id
from afs.serve.video_worker import VideoWorker
from afs.settings import Settings
from afs_models import limits
from afs_models.errors import AfsError, BadVideoError, InvalidInputError, naming

PROGRESS_SECONDS = 0.5
UPLOAD_SECONDS = 3600  # for the whole file, or a trickle could hold a video's place for ever
Worker: Any = ray.remote(VideoWorker)


@dataclass(frozen=True)
class Videos:
    settings: Settings
    handles: dict[str, DeploymentHandle]
    places: Budget
    metrics: GatewayMetrics

    async def answer(
        self, service: Service, response: Callable[..., Message], requests: AsyncIterator[Any]
    ) -> AsyncIterator[Message]:
        with self.places.take(1):
            first = await anext(requests, None)
            if first is None or not first.HasField("config"):
                raise InvalidInputError("the first message must be the config")
            size = first.config.video.size_bytes
            task = await task_of(service, first.config)
            del first  # with its photos
            with naming(task.label):
                limits.at_most(size, limits.VIDEO_BYTES, "bytes")
            async with self._worker() as worker:
                with naming(task.label):
                    await _upload(requests, worker, size)
                running = asyncio.ensure_future(worker.run.remote(task))
                async with aclosing(self._progress(worker, running)) as shares:
                    async for share in shares:
                        yield response(progress=share)
                if isinstance(report := running.result(), AfsError):
                    raise report
                while chunk := await worker.read.remote(limits.VIDEO_CHUNK_BYTES):
                    yield response(chunk=chunk)
                yield response(report=report_message(report))

    @asynccontextmanager
    async def _worker(self) -> AsyncIterator[Any]:
        """To end its process is also how a call is cancelled."""
        try:
            beside = NodeAffinitySchedulingStrategy(await self.handles["synthesis"].node.remote(), soft=False)
            # One of its threads runs the task, and the other tells how far that is.
            worker = Worker.options(num_cpus=0, max_concurrency=2, scheduling_strategy=beside).remote(
                self.settings, self.handles, request_id()
            )
            try:
                yield worker
            finally:
                ray.kill(worker)
        except ray.exceptions.RayError as error:
            log("video worker failed", kind=type(error).__name__)
            raise UnavailableError("the process that held the video has failed; try again") from None

    async def _progress(self, worker: Any, running: asyncio.Future[Any]) -> AsyncGenerator[float, None]:
        counted, ended = 0, False
        try:
            while not ended:
                ended = bool((await asyncio.wait([running], timeout=PROGRESS_SECONDS))[0])
                share, written = await worker.status.remote()
                if written > counted:
                    self.metrics.frames.inc(written - counted)
                counted = written
                yield share
        finally:
            running.cancel()


async def _upload(requests: AsyncIterator[Any], worker: Any, stated: int) -> None:
    size = 0
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for request in requests:
                if not request.HasField("chunk"):
                    raise InvalidInputError("each message after the first must be a chunk")
                size += len(chunk := request.chunk)
                limits.at_most(size, limits.VIDEO_BYTES, "bytes")
                for start in range(0, len(chunk), limits.VIDEO_CHUNK_BYTES):
                    await worker.write.remote(chunk[start : start + limits.VIDEO_CHUNK_BYTES])
    except TimeoutError:
        raise DeadlineError(f"the file took over {UPLOAD_SECONDS} s to arrive") from None
    if stated and size != stated:
        raise BadVideoError(f"{size:,} bytes arrived, of {stated:,}")
