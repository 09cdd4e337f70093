"""The three stages as the gateway and a video's worker reach them, over gRPC."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ray.serve.handle import DeploymentHandle

from afs.serve.crashes import CrashGuard
from afs.serve.turns import Turns
from afs.settings import Settings, Stage
from afs_models.errors import AfsError
from afs_models.latent import Code
from afs_models.stages.jobs import InversionJob, Inverted, StyleJob, Synthesised, SynthesisJob
from afs_models.video.jobs import (
    KeyRender,
    PastedFace,
    PastingJob,
    RenderJob,
    TrackedFace,
    TrackingJob,
    VideoJob,
)

STAGES = ("inversion", "style", "synthesis")


def _replicas(handle: Any) -> set[object]:
    """Those that the handle now routes to. The public `serve.status()` would ask the controller each time."""
    router = handle._router and handle._router._asyncio_router._request_router
    return set(router.curr_replicas) if router else set()


class RemoteStages:
    def __init__(
        self, handles: dict[str, DeploymentHandle], settings: Settings, drawn: Callable[[int], object]
    ) -> None:
        """`drawn` is told how many faces each picture has."""
        self.handles = {name: handle.options(_by_reference=False) for name, handle in handles.items()}
        self.guards = {
            name: CrashGuard(name, partial(self._send, name), partial(_replicas, handle))
            for name, handle in self.handles.items()
        }
        self.turns = {name: Turns(partial(self._places, name)) for name in handles}
        self.settings, self.drawn, self.queued = settings, drawn, Counter[str]()

    async def warm(self) -> None:
        for handle in self.handles.values():
            await handle.warm.remote()

    def all_running(self) -> bool:
        return all(map(_replicas, self.handles.values()))

    async def invert(self, jobs: Sequence[InversionJob]) -> list[Inverted]:
        return await self._all("inversion", jobs, self.guards["inversion"].most_at_once())

    async def style(self, jobs: Sequence[StyleJob]) -> list[Code]:
        """They are up to dozens of small sums, each far quicker than a call, so they travel as one job."""
        return (await self._all("style", [list(jobs)], 1))[0]

    async def synthesise(self, jobs: Sequence[SynthesisJob]) -> list[Synthesised]:
        results: list[Synthesised] = await self._all(
            "synthesis", jobs, self.guards["synthesis"].most_at_once()
        )
        if faces := sum(len(result.faces) for result in results if result.picture):
            self.drawn(faces)
        return results

    async def _all(self, stage: str, jobs: Sequence[Any], at_once: int) -> list[Any]:
        results = []
        for start in range(0, len(jobs), at_once):
            for result in await asyncio.gather(
                *(self._one(stage, job) for job in jobs[start : start + at_once])
            ):
                if isinstance(result, AfsError):
                    raise result
                results.append(result)
        return results

    async def _one(self, stage: str, job: Any) -> Any:
        self.queued[stage] += 1
        try:
            return await self.guards[stage].run(job)
        finally:
            self.queued[stage] -= 1

    async def _send(self, stage: str, job: Any) -> Any:
        async with self.turns[stage].take():
            handle = self.handles[stage]
            response = (handle.video if isinstance(job, VideoJob) else handle.run).remote(job)
            try:
                return await response
            except asyncio.CancelledError:
                response.cancel()  # or the job would still be run, for nobody
                raise

    def _places(self, stage: str) -> int:
        """What its replicas hold, and at least enough for the autoscaler to see that more are needed."""
        own: Stage = getattr(self.settings, stage)
        return self._count(stage) * 2 * max(own.batch_size, math.ceil(own.target_requests))

    def _count(self, stage: str) -> int:
        return max(len(_replicas(self.handles[stage])), 1)


class RemoteVideoStages(RemoteStages):
    """For one video."""

    def __init__(self, handles: dict[str, DeploymentHandle], settings: Settings) -> None:
        super().__init__(handles, settings, lambda faces: None)

    async def track(self, job: TrackingJob) -> list[list[TrackedFace]]:
        return (await self._all("inversion", [job], 1))[0]

    async def render(self, job: RenderJob) -> KeyRender:
        return (await self._all("synthesis", [job], 1))[0]

    async def paste(self, job: PastingJob) -> list[PastedFace]:
        return (await self._all("synthesis", [job], 1))[0]

    def replicas(self) -> int:
        return self._count("synthesis")

    def _places(self, stage: str) -> int:
        """Enough to keep each replica busy and by default to bring another, with places left for photos."""
        return super()._places(stage) if stage == "style" else 2 * self._count(stage) + 1
