"""How an engine reaches the service, and how coroutines that never suspend become blocking calls."""

import time
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, BinaryIO, Concatenate, ParamSpec, TypeVar

from afs.v1 import face_swap_pb2 as pb
from afs_models.media.encode import Format

P = ParamSpec("P")
T = TypeVar("T")
Responses = AsyncGenerator[Any, None]
VideoConfig = pb.SwapVideoConfig | pb.AnonymizeVideoConfig
Progress = Callable[[float], object]  # is told the share that is done


class Transport(ABC):
    """Unless it is for asyncio, its coroutines block and never suspend, so they need no event loop."""

    lossless: Format  # of results, unless the caller names a format

    @abstractmethod
    async def call(self, method: str, request: Any) -> Any: ...

    @abstractmethod
    def stream(self, method: str, request: Any) -> Responses: ...

    @abstractmethod
    async def convert(
        self, config: VideoConfig, video: Path, output: BinaryIO, progress: Progress
    ) -> pb.VideoReport:
        """Swap or anonymise a video, into an empty file."""

    async def run(self, work: Callable[[], T], /) -> T:
        """For work that would hold up an event loop, such as reading or encoding a photo."""
        return work()

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:  # noqa: B027 (only a connection has anything to close)
        pass


def finish(work: Awaitable[T]) -> T:
    """Run a coroutine that never suspends. It needs no event loop, so it also works inside one."""
    try:
        next(work.__await__())
    except StopIteration as done:
        return done.value
    raise RuntimeError("a blocking call must not suspend")


def blocking(method: Callable[Concatenate[Any, P], Awaitable[T]]) -> Callable[Concatenate[Any, P], T]:
    """A method of `AsyncEngine`, as one of `Engine`."""

    @wraps(method)
    def call(self: Any, /, *args: P.args, **keywords: P.kwargs) -> T:
        return finish(method(self.coroutines, *args, **keywords))

    return call


def blocking_stream(
    method: Callable[Concatenate[Any, P], AsyncIterator[T]],
) -> Callable[Concatenate[Any, P], Iterator[T]]:
    """As `blocking`, for a method that yields."""

    @wraps(method)
    def call(self: Any, /, *args: P.args, **keywords: P.kwargs) -> Iterator[T]:
        items: Any = method(self.coroutines, *args, **keywords)
        try:
            while (item := finish(anext(items, None))) is not None:
                yield item
        finally:
            finish(items.aclose())

    return call
