"""Does a run's files in threads of this process."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from afs.batch.cast import LocalRegister
from afs.batch.ledger import Ledger
from afs.batch.records import Record
from afs.batch.worker import Work, Worker
from afs.sdk.engine import Engine

MOST_JOBS = 4  # by default. Each may hold a photo of 120 megapixels, which takes a gigabyte
SERVER_JOBS = 2  # by default, as a server has other callers


def through_server(work: Work, client: Engine, jobs: int | None, ledger: Ledger) -> Generator[Record]:
    return Worker(work, client, LocalRegister()).each(ledger.waiting(), jobs or SERVER_JOBS)


def on_this_machine(work: Work, engine: Engine, jobs: int | None, ledger: Ledger) -> Generator[Record]:
    jobs = min(jobs or min(cores(), MOST_JOBS), ledger.count_waiting())
    with threads_each(max(cores() // jobs, 1)):
        yield from Worker(work, engine, LocalRegister()).each(ledger.waiting(), jobs)


def cores() -> int:
    """Those that torch would use, so `OMP_NUM_THREADS` limits a run too."""
    import torch

    return torch.get_num_threads()


@contextmanager
def threads_each(count: int) -> Iterator[None]:
    """Files side by side keep cores busier than one file's small convolutions, spread over them, do."""
    import cv2
    import torch

    before = torch.get_num_threads(), cv2.getNumThreads()
    torch.set_num_threads(count)
    cv2.setNumThreads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before[0])
        cv2.setNumThreads(before[1])
