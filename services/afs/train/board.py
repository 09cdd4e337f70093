"""Shows a run in TensorBoard."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from afs.storage import Store
from afs.train.run import Run
from afs_models.geometry.square import Pixels


class Board:
    def __init__(self, run: Run, store: Store, done: int) -> None:
        self.store, self.pairs = store, run.recipe.batch * run.workers
        self.prefix, self.scratch = f"{run.prefix}/tensorboard", TemporaryDirectory()
        self.writer = SummaryWriter(self.scratch.name, purge_step=done + 1)

    def step(self, done: int, losses: dict[str, float], seconds: float) -> None:
        for name, value in losses.items():
            self.writer.add_scalar(f"loss/{name}", value, done)
        self.writer.add_scalar("pairs_per_second", self.pairs / seconds, done)

    def sheet(self, done: int, rows: list[list[Pixels]]) -> None:
        """Also copies the events to the store, since a worker's own disk goes with it."""
        picture = np.vstack([np.hstack(row) for row in rows])
        self.writer.add_image("examples", picture, done, dataformats="HWC")
        self.writer.flush()
        for file in Path(self.scratch.name).iterdir():
            name = ".".join(file.name.split(".")[:4])  # events.out.tfevents.TIME
            self.store.put(f"{self.prefix}/{name}", file.read_bytes())

    def close(self) -> None:
        self.writer.close()
        self.scratch.cleanup()
