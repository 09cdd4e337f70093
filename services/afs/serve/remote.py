"""The three stages as the gateway reaches them: over gRPC, and again if a replica dies."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ray.exceptions import ActorDiedError, ActorUnavailableError
from ray.serve.handle import DeploymentHandle
from tenacity import AsyncRetrying, RetryError, retry_if_exception_type, stop_after_attempt, wait_exponential

from afs.errors import UnavailableError
from afs.serve.observe import GatewayMetrics
from afs_models.errors import AfsError
from afs_models.latent import Code
from afs_models.stages.jobs import InversionJob, Inverted, StyleJob, Synthesised, SynthesisJob

STAGES = ("inversion", "style", "synthesis")
ATTEMPTS = 5  # few, since a job that kills its replica would kill the next


class RemoteStages:
    def __init__(self, handles: dict[str, DeploymentHandle], metrics: GatewayMetrics) -> None:
        self.handles = {name: handle.options(_by_reference=False) for name, handle in handles.items()}
        self.metrics, self.queued = metrics, Counter[str]()

    async def warm(self) -> None:
        for handle in self.handles.values():
            await handle.warm.remote()

    async def invert(self, jobs: Sequence[InversionJob]) -> list[Inverted]:
        return await self._all("inversion", jobs)

    async def style(self, jobs: Sequence[StyleJob]) -> list[Code]:
        return await self._all("style", jobs)

    async def synthesise(self, jobs: Sequence[SynthesisJob]) -> list[Synthesised]:
        results: list[Synthesised] = await self._all("synthesis", jobs)
        if faces := sum(len(result.faces) for result in results if result.picture):
            self.metrics.faces.inc(faces)
        return results

    async def _all(self, stage: str, jobs: Sequence[Any]) -> list[Any]:
        results = await asyncio.gather(*(self._one(stage, job) for job in jobs))
        for result in results:
            if isinstance(result, AfsError):
                raise result
        return results

    async def _one(self, stage: str, job: Any) -> Any:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type((ActorDiedError, ActorUnavailableError)),
            wait=wait_exponential(0.25),
            stop=stop_after_attempt(ATTEMPTS),
        )
        self.queued[stage] += 1
        try:
            async for attempt in retrying:
                with attempt:
                    return await self.handles[stage].run.remote(job)
        except RetryError:
            return UnavailableError(f"the {stage} stage is restarting; try again shortly")
        finally:
            self.queued[stage] -= 1
