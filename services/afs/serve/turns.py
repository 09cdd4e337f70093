"""The queue in front of a stage. Serve's own is first come, first served, job by job."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar

RECOUNT_SECONDS = 1  # after which a waiting job looks again, as a new replica brings more places
call_began: ContextVar[float] = ContextVar("call_began")


class Turns:
    """Lets as many jobs in as there are `places()`, and gives a free one to the call that began first.

    So a call waits out the queue once, and not again for each of its jobs or for a second attempt.
    """

    def __init__(self, places: Callable[[], int]) -> None:
        self.places, self._taken = places, 0
        self._waiting: dict[asyncio.Event, float] = {}

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        self._waiting[turn := asyncio.Event()] = call_began.get(time.monotonic())
        try:
            while self._taken >= self.places() or self._first() is not turn:
                with suppress(TimeoutError):
                    async with asyncio.timeout(RECOUNT_SECONDS):
                        await turn.wait()
                turn.clear()
            self._taken += 1
        finally:
            del self._waiting[turn]
            self._wake()
        try:
            yield
        finally:
            self._taken -= 1
            self._wake()

    def _first(self) -> asyncio.Event:
        return min(self._waiting, key=self._waiting.__getitem__)

    def _wake(self) -> None:
        if self._waiting:
            self._first().set()
