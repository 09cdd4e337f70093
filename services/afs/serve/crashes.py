"""Runs a job again when its replica dies, without letting one job kill them all."""

import asyncio
import hashlib
import pickle
import time
from collections.abc import Awaitable, Callable, Set
from contextlib import suppress
from typing import Any

from ray.exceptions import ActorDiedError, ActorUnavailableError

from afs.serve.observe import log
from afs_models.errors import AfsError

DIED = (ActorDiedError, ActorUnavailableError)
QUARANTINE_SECONDS = 600
NOTICE_SECONDS = 10  # a few of Serve's health checks; if no replica has left by then, the network failed
REPLACEMENT_SECONDS = 120  # enough for a new pod, and well within the client's default timeout


class CrashGuard:
    """For one stage. A job gets two attempts, and after two deaths it is refused for a while."""

    def __init__(
        self, stage: str, run: Callable[[Any], Awaitable[Any]], replicas: Callable[[], Set[object]]
    ) -> None:
        self.stage, self._run, self.replicas = stage, run, replicas
        self._turn = asyncio.Lock()  # second attempts go one at a time, so that a death has one suspect
        self._quarantine: dict[bytes, float] = {}  # a job's digest -> when it may run again

    def most_at_once(self) -> int:
        """Of one call's jobs, which leaves a replica untouched. A lone one gets a swap's two as a batch."""
        count = len(self.replicas())
        return count - 1 if count > 1 else 2

    async def run(self, job: Any) -> Any:
        await self._refuse_quarantined(job)
        before = self.replicas()
        with suppress(*DIED):
            return await self._run(job)
        log("replica died", stage=self.stage)
        await self._replacement(before)
        async with self._turn:
            return await self._second_attempt(job)

    async def _second_attempt(self, job: Any) -> Any:
        await self._refuse_quarantined(job)
        before = self.replicas()
        with suppress(*DIED):
            return await self._run(job)
        log("job quarantined", stage=self.stage)
        self._quarantine[await asyncio.to_thread(_digest, job)] = time.monotonic() + QUARANTINE_SECONDS
        await self._replacement(before)  # before the next suspect has its turn
        raise self._refusal()

    async def _replacement(self, before: Set[object]) -> None:
        """Wait until the stage can lose another replica, or if it had only one, until it has one again."""
        await _until(lambda: bool(before - self.replicas()), NOTICE_SECONDS)
        await _until(lambda: len(self.replicas()) >= min(len(before), 2), REPLACEMENT_SECONDS)

    async def _refuse_quarantined(self, job: Any) -> None:
        self._quarantine = {key: end for key, end in self._quarantine.items() if end > time.monotonic()}
        if self._quarantine and await asyncio.to_thread(_digest, job) in self._quarantine:
            raise self._refusal()

    def _refusal(self) -> AfsError:
        """Not `UNAVAILABLE`, which clients retry."""
        return AfsError(f"this request crashed the {self.stage} stage twice, so it is not run again for now")


def _digest(job: Any) -> bytes:
    return hashlib.sha256(pickle.dumps(job)).digest()


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
