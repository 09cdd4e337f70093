"""What one gateway may have in flight: calls, bytes, pixels and videos. Together they bound its memory."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

from afs.errors import OverloadedError, UnavailableError
from afs.serve import memory
from afs.settings import Gateway

UPLOAD_CHECK_SECONDS = 0.05  # in which even loopback brings only some tens of megabytes
T = TypeVar("T")


class Budget:
    """An amount that calls share. One that needs more than all of it gets it alone."""

    def __init__(self, total: int, unit: str) -> None:
        self.total, self.unit, self.used = total, unit, 0
        self._queue: deque[asyncio.Event] = deque()

    @contextmanager
    def take(self, amount: int) -> Iterator[None]:
        """Refuses, if it is not free now."""
        if not self._fits(amount):
            raise OverloadedError(f"the service is overloaded with {self.unit}; try again shortly")
        self.used += amount
        try:
            yield
        finally:
            self.used -= amount
            self._wake()

    @asynccontextmanager
    async def wait_for(self, amount: int) -> AsyncIterator[None]:
        """In the order of arrival, or small calls would keep a large one waiting for ever."""
        self._queue.append(turn := asyncio.Event())
        try:
            while amount and not (self._queue[0] is turn and self._fits(amount)):
                await turn.wait()
                turn.clear()
        finally:
            self._queue.remove(turn)
            self._wake()
        with self.take(amount):
            yield

    def _fits(self, amount: int) -> bool:
        return not amount or not self.used or self.used + amount <= self.total

    def _wake(self) -> None:
        if self._queue:
            self._queue[0].set()


class Admission:
    def __init__(self, limits: Gateway) -> None:
        self.calls = Budget(limits.max_requests, "calls")
        self.bytes = Budget(limits.max_megabytes * 2**20, "large requests")
        self.pixels = Budget(limits.max_megapixels * 10**6, "large photos")
        self.videos = Budget(limits.max_videos, "videos")
        self._uploads: list[object] = []
        self._ceiling = memory.resident_bytes() + 2 * self.bytes.total  # a request, and its photos' copies
        self._closed = False
        self._releaser = memory.Releaser()

    @contextmanager
    def call(self) -> Iterator[None]:
        if self._closed:
            raise UnavailableError("the service is stopping; try again shortly")
        with self.calls.take(1):
            yield

    async def upload(self, message: Awaitable[T]) -> T:
        """gRPC tells a message's size only once all of it is in memory, so memory itself is watched.

        When it runs short, every upload but the oldest is refused.
        """
        self._uploads.append(reading := asyncio.ensure_future(message))
        try:
            while not (await asyncio.wait([reading], timeout=UPLOAD_CHECK_SECONDS))[0]:
                if reading is not self._uploads[0] and memory.resident_bytes() > self._ceiling:
                    self._releaser.soon()
                    raise OverloadedError("the service is overloaded with large requests; try again shortly")
            return reading.result()
        finally:
            reading.cancel()
            self._uploads.remove(reading)

    @contextmanager
    def request(self, size: int) -> Iterator[None]:
        """Its bytes are here already, so to let it wait would save nothing."""
        try:
            with self.bytes.take(size):
                yield
        finally:
            if size > memory.LARGE_BYTES:
                self._releaser.soon()

    @asynccontextmanager
    async def result(self, pixels: int) -> AsyncIterator[None]:
        """A small JPEG can come back as a TIFF of four bytes a pixel."""
        try:
            async with self.pixels.wait_for(pixels):
                yield
        finally:
            if pixels > memory.LARGE_PIXELS:
                self._releaser.soon()

    async def close(self) -> None:
        """Take no more calls, and return once those in flight have ended."""
        self._closed = True
        async with self.calls.wait_for(self.calls.total):
            pass
