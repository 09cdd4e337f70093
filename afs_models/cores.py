"""Runs small pieces of work side by side, each on one core.

A small network gains little from a second thread, but two of them run at once in the time of one.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def _pool(cores: int) -> ThreadPoolExecutor:
    pool, ready = ThreadPoolExecutor(cores, "afs-core"), threading.Barrier(cores + 1)

    def keep_to_one_core() -> None:
        torch.get_num_threads()  # a thread's first call would undo the next line
        torch.set_num_threads(1)
        ready.wait()

    for _ in range(cores):
        pool.submit(keep_to_one_core)
    ready.wait()
    torch.set_num_threads(cores)  # threads that start later take the last number that was set
    return pool


os.register_at_fork(after_in_child=_pool.cache_clear)  # its threads stay behind


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """As `map`, on as many cores as torch may use. Within such work, it takes the items in turn."""
    cores = torch.get_num_threads()
    return list(map(work, items) if cores == 1 or len(items) < 2 else _pool(cores).map(work, items))


def in_rounds(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[list[Result]]:
    """As `side_by_side`, but one item for each core at a time, so that the caller can stop between rounds."""
    cores = torch.get_num_threads()
    return (side_by_side(work, items[start : start + cores]) for start in range(0, len(items), cores))


class SharedCores:
    """A lone caller has every core. Callers who overlap queue for one each, which also bounds their memory."""

    def __init__(self) -> None:
        self._callers: set[int] = set()

    def __call__(self, work: Callable[[Item], Result], item: Item) -> Result:
        cores, caller = torch.get_num_threads(), threading.get_ident()
        self._callers.add(caller)
        try:
            alone = cores == 1 or len(self._callers) == 1
            return work(item) if alone else _pool(cores).submit(work, item).result()
        finally:
            self._callers.discard(caller)
