"""The three stages as the gateway reaches them, over gRPC."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from ray.serve.handle import DeploymentHandle

from afs.serve.crashes import CrashGuard
from afs.serve.observe import GatewayMetrics
from afs_models.errors import AfsError
from afs_models.latent import Code
from afs_models.stages.jobs import InversionJob, Inverted, StyleJob, Synthesised, SynthesisJob

STAGES = ("inversion", "style", "synthesis")


def _replicas(handle: Any) -> set[object]:
    """Those that the handle now routes to. The public `serve.status()` would ask the controller each time."""
    router = handle._router and handle._router._asyncio_router._request_router
    return set(router.curr_replicas) if router else set()


async def _send(handle: DeploymentHandle, job: Any) -> Any:
    response = handle.run.remote(job)
    try:
        return await response
    except asyncio.CancelledError:
        response.cancel()  # or the job would still be run, for nobody
        raise


class RemoteStages:
    def __init__(self, handles: dict[str, DeploymentHandle], metrics: GatewayMetrics) -> None:
        self.handles = {name: handle.options(_by_reference=False) for name, handle in handles.items()}
        self.guards = {
            name: CrashGuard(name, partial(_send, handle), partial(_replicas, handle))
            for name, handle in self.handles.items()
        }
        self.metrics, self.queued = metrics, Counter[str]()

    async def warm(self) -> None:
        for handle in self.handles.values():
            await handle.warm.remote()

    def all_running(self) -> bool:
        return all(map(_replicas, self.handles.values()))

    async def invert(self, jobs: Sequence[InversionJob]) -> list[Inverted]:
        return await self._all("inversion", jobs, self.guards["inversion"].most_at_once())

    async def style(self, jobs: Sequence[StyleJob]) -> list[Code]:
        # These are dozens of small sums of checked numbers, with nothing in them to crash on.
        return await self._all("style", jobs, max(len(jobs), 1))

    async def synthesise(self, jobs: Sequence[SynthesisJob]) -> list[Synthesised]:
        results: list[Synthesised] = await self._all(
            "synthesis", jobs, self.guards["synthesis"].most_at_once()
        )
        if faces := sum(len(result.faces) for result in results if result.picture):
            self.metrics.faces.inc(faces)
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
