"""Runs the stages' coroutines beside the thread that decodes and encodes."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class Submit(Protocol):
    def __call__(self, work: Coroutine[Any, Any, T], /) -> Future[T]: ...


@contextmanager
def background() -> Iterator[Submit]:
    """What still runs when the block ends is cancelled."""
    loop, ended = asyncio.new_event_loop(), asyncio.Event()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(ended.wait())

    with ThreadPoolExecutor(1) as thread:
        thread.submit(run)
        try:
            yield partial(asyncio.run_coroutine_threadsafe, loop=loop)
        finally:
            loop.call_soon_threadsafe(ended.set)


def ahead(items: Iterable[T], count: Callable[[], int]) -> Iterator[T]:
    """The same items, each given only once `count()` more have been made, and so their work begun."""
    made: deque[T] = deque()
    for item in items:
        made.append(item)
        while len(made) > count():
            yield made.popleft()
    while made:
        yield made.popleft()
