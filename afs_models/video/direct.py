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
    """For one video, whose jobs it runs in their order."""

    def __init__(self, shared: DirectStages) -> None:
        self.inversion, self.styles, self.synthesis = shared.inversion, shared.styles, shared.synthesis
        self.cores, self._turn = shared.cores, asyncio.Lock()

    async def track(self, job: TrackingJob) -> list[list[TrackedFace]]:
        return await self._result(Tracking(self.inversion)(job))

    async def render(self, job: RenderJob) -> KeyRender:
        return await self._result(Pasting(self.synthesis)(job))

    async def paste(self, job: PastingJob) -> list[PastedFace]:
        return await self._result(Pasting(self.synthesis)(job))

    def replicas(self) -> int:
        return 1

    async def _result(self, steps: Steps[Any]) -> Any:
        async with self._turn:
            while not (done := advance(steps)):
                await asyncio.sleep(0)  # where it can be cancelled
        return done.value
