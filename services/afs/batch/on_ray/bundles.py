"""The jobs of a run as a dataset. Each row is a bundle of a few, which one task of Ray's does."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from ray.data import Datasource, ReadTask
from ray.data.block import BlockMetadata

from afs.batch.ledger import Job
from afs.batch.places.place import Entry

BUNDLE_BYTES = 2**24  # after which a bundle is full, so that videos do not queue behind each other


def write_bundles(jobs: Iterable[Job], most: int, path: Path) -> int:
    """One to a line, of at most `most` jobs. Returns how many there are."""
    with path.open("w") as file:
        return sum(bool(file.write(json.dumps(bundle) + "\n")) for bundle in _bundled(jobs, most))


def _bundled(jobs: Iterable[Job], most: int) -> Iterator[list[Job]]:
    bundle = list[Job]()
    for job in jobs:
        bundle.append(job)
        if len(bundle) == most or sum(entry.size for entry, _ in bundle) >= BUNDLE_BYTES:
            yield bundle
            bundle = []
    if bundle:
        yield bundle


def jobs_in(bundle: str) -> list[Job]:
    return [Job(Entry(*entry), stale) for entry, stale in json.loads(bundle)]


class Bundles(Datasource):
    """Streams such a file from the command's node, as fast as the workers take it."""

    def __init__(self, path: Path, count: int) -> None:
        super().__init__()
        self.path, self.count = path, count

    @property
    def supports_distributed_reads(self) -> bool:
        return False

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, *_: Any, **__: Any) -> list[ReadTask]:
        about = BlockMetadata(num_rows=self.count, size_bytes=None, input_files=None, exec_stats=None)
        return [ReadTask(partial(_blocks, self.path), about)]


def _blocks(path: Path) -> Iterator[pa.Table]:
    with path.open() as lines:
        yield from (pa.table({"bundle": [line]}) for line in lines)
