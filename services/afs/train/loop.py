"""A worker's steps and checkpoints, the same under Ray Train and in this process."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import torch
from torch import nn

from afs.storage import open_store
from afs.storage.models import pack_of
from afs.train.board import Board
from afs.train.objectives import Preparation
from afs.train.progress import Progress
from afs.train.run import Run
from afs_models.packs.pack import Pack
from afs_models.training.trainer import Trainer

STATE, PACK = "state.pt", "pack"  # in a checkpoint; only the last holds the pack


class Host(Protocol):
    """What runs the loop."""

    rank: int
    device: str

    def shared(self, model: nn.Module) -> nn.Module:
        """A wrapper that shares gradients with the other workers."""

    def resume(self, trainer: Trainer) -> None:
        """Load the last checkpoint, if there is one."""

    def stepped(self, trainer: Trainer, losses: dict[str, float], seconds: float) -> None: ...

    def checkpoint(self, trainer: Trainer, folder: Path | None) -> None:
        """Every worker calls this, and the first gives the folder to keep."""


def train_steps(run: Run, host: Host, progress: Progress) -> None:
    torch.set_num_threads(run.threads)
    torch.backends.cuda.matmul.allow_tf32 = True
    store, pack = (
        open_store(run.settings),
        Pack(pack_of(run.settings), run.settings.models, host.device, "fp32"),
    )
    objective, faces = Preparation(run, pack, store, host.rank, progress.say).objective()
    steps = run.recipe.length(faces, run.workers)
    trainer = Trainer(run.recipe, steps, objective, host.shared(objective), host.rank)
    host.resume(trainer)
    if trainer.done:
        progress.say(f"worker {host.rank} is resuming after step {trainer.done}")

    board = Board(run, store, trainer.done) if host.rank == 0 else None
    while trainer.done < steps:
        start = time.perf_counter()
        losses = trainer.step()
        if board:
            seconds = time.perf_counter() - start
            board.step(trainer.done, losses, seconds)
            host.stepped(trainer, losses, seconds)
            progress.step(trainer.done, steps)
        if trainer.done == steps or trainer.done % run.checkpoint_every == 0:
            _checkpoint(trainer, host, board)
            if board:
                progress.say(f"checkpoint after step {trainer.done}: loss {losses['total']:.4f}")
    if board:
        board.close()


def _checkpoint(trainer: Trainer, host: Host, board: Board | None) -> None:
    if board is None:
        host.checkpoint(trainer, None)
        return
    board.sheet(trainer.done, trainer.objective.sheet())
    with TemporaryDirectory() as folder:
        trainer.save(Path(folder, STATE))
        if trainer.done == trainer.steps:
            Path(folder, PACK).mkdir()
            trainer.objective.export(Path(folder, PACK))
        host.checkpoint(trainer, Path(folder))
