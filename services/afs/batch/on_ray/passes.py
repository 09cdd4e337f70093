"""Sends the waiting files through Ray Data, and again those that a dead worker or node took with it.

Ray could restart a worker and its tasks. But it would wait for ever if the cluster has no room left,
and would retry for ever a file that kills its worker.
"""

import logging
import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import ray
import ray.data
from ray.actor import ActorHandle

from afs.batch.ledger import Ledger
from afs.batch.on_ray.actor import Briefing, BundleWorker
from afs.batch.on_ray.bundles import Bundles, write_bundles
from afs.batch.on_ray.coordinator import start_coordinator
from afs.batch.records import CRASHED, Record
from afs_models.errors import AfsError, InvalidInputError

BUNDLE_FILES = 16  # at most: a few seconds of work, beside which a task's own cost is small
BUNDLES_EACH = 4  # for each worker at least, so that all of them end at about the same time
LONE_PASSES = 2  # in which each lost file goes alone, so that one that kills its worker takes no other


class Pool(NamedTuple):
    size: int
    gpus: float  # for each worker, which also holds one CPU

    @classmethod
    def fitted(cls, workers: int | None, device: str, resources: dict[str, float]) -> "Pool":
        """By default a worker for each GPU, or else for each CPU. More workers than GPUs share them."""
        gpus = 0 if device == "cpu" else int(resources.get("GPU", 0))
        if device.startswith("cuda") and not gpus:
            raise InvalidInputError("Ray sees no GPU; use the device cpu or auto")
        size = workers or gpus or int(resources.get("CPU", 0)) or 1
        return cls(size, 1 / math.ceil(size / gpus) if gpus else 0)


def until_done(briefing: Briefing, workers: int | None, ledger: Ledger) -> Iterator[Record]:
    _configure()
    pool = Pool.fitted(workers, briefing.settings.device, ray.cluster_resources())
    coordinator = start_coordinator(briefing.settings)
    for most in (BUNDLE_FILES, *[1] * LONE_PASSES):
        while waiting := ledger.count_waiting():
            try:
                yield from _pass(briefing, coordinator, pool, most, ledger)
                break
            except ray.exceptions.RayError as error:  # such as a record that was lost with its node
                if ledger.count_waiting() == waiting:
                    cause = str(error).strip().rpartition("\n")[2]
                    raise AfsError(f"Ray failed ({cause}); mend that, and run the command again") from error
    for entry, _ in ledger.waiting():
        message = f"its worker died {1 + LONE_PASSES} times; it may need more memory"
        yield Record(entry.name, "refused", CRASHED, message, version=entry.version)


def _configure() -> None:
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    warnings.filterwarnings(
        "ignore", "`ray_remote_args` is deprecated"
    )  # `max_restarts` has no other way in yet
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # a block for each row: bundles stay apart, and records leave at once
    context.max_errored_blocks = -1  # what is lost is left for the next pass
    context.execution_no_progress_timeout_s = -1  # one video may take hours


def _pass(
    briefing: Briefing, coordinator: ActorHandle, pool: Pool, most: int, ledger: Ledger
) -> Iterator[Record]:
    """In bundles of at most `most` files, and of fewer if some workers would otherwise get none."""
    most = min(most, math.ceil(ledger.count_waiting() / (BUNDLES_EACH * pool.size)))
    with TemporaryDirectory(prefix="afs") as scratch:
        count = write_bundles(ledger.waiting(), most, path := Path(scratch, "bundles"))
        size = min(pool.size, count)
        ray.data.DataContext.get_current().max_consecutive_actor_init_deaths = size
        rows = ray.data.read_datasource(Bundles(path, count), num_cpus=0, override_num_blocks=1).map_batches(
            BundleWorker,
            fn_constructor_args=(briefing, coordinator),
            batch_size=1,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=size, max_tasks_in_flight_per_actor=min(most, 2)),
            num_cpus=1,
            num_gpus=pool.gpus,
            max_restarts=0,
        )
        for block in rows.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for row in block.to_pylist():
                if row["failure"]:
                    raise AfsError(row["failure"])
                yield Record.parse(row["record"])
