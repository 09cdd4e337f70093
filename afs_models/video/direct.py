"""The stages' work on videos, in this process."""

import asyncio
from typing import Any

from afs_models.stages.direct import DirectStages
from afs_models.video.jobs import (
    KeyRender,
    PastedFace,
    PastingJob,
    RenderJob,
    Steps,
    TrackedFace,
    TrackingJob,
    advance,
)
from afs_models.video.pasting import Pasting
from afs_models.video.tracking import Tracking


class DirectVideoStages(DirectStages):
    async def track(self, job: TrackingJob) -> list[list[TrackedFace]]:
        return await _result(Tracking(self.inversion)(job))

    async def render(self, job: RenderJob) -> KeyRender:
        return Pasting(self.synthesis).render(job)

    async def paste(self, job: PastingJob) -> list[PastedFace]:
        return await _result(Pasting(self.synthesis).paste(job))

    def replicas(self) -> int:
        return 1


async def _result(steps: Steps[Any]) -> Any:
    while not (done := advance(steps)):
        await asyncio.sleep(0)  # where it can be cancelled
    return done.value
