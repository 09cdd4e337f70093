"""Trains in this process: for one GPU or a CPU, on a machine that need not have Ray."""

import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from torch import nn

from afs.errors import NotFoundError
from afs.storage import Store
from afs.train.loop import PACK, STATE, train_steps
from afs.train.progress import Terminal
from afs.train.run import Run
from afs_models.files import whole_folder
from afs_models.training.trainer import Trainer


class ThisProcess:
    rank = 0

    def __init__(self, run: Run, store: Store, destination: Path) -> None:
        self.store, self.destination, self.key = store, destination, f"{run.prefix}/{STATE}"
        self.device = "cuda" if run.gpu else "cpu"

    def shared(self, model: nn.Module) -> nn.Module:
        return model

    def resume(self, trainer: Trainer) -> None:
        with suppress(NotFoundError), NamedTemporaryFile() as file:
            Path(file.name).write_bytes(self.store.get(self.key))
            trainer.load(Path(file.name))

    def stepped(self, trainer: Trainer, losses: dict[str, float], seconds: float) -> None:
        """Only Ray serves metrics."""

    def checkpoint(self, trainer: Trainer, folder: Path | None) -> None:
        """The last state is not kept, so a run that stops before its pack is whole still has steps to resume."""
        assert folder, "the only worker is the first"
        if trainer.done < trainer.steps:
            self.store.put(self.key, (folder / STATE).read_bytes())
        else:
            with whole_folder(self.destination) as draft:
                shutil.copytree(folder / PACK, draft, dirs_exist_ok=True)


def fit(run: Run, store: Store, destination: Path) -> None:
    with Terminal(run.name) as terminal:
        train_steps(run, ThisProcess(run, store, destination), terminal)
