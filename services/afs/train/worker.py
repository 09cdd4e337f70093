"""What each Ray Train worker runs."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray.train
import ray.train.torch
import torch
from ray.train import Checkpoint

from afs.storage import open_store
from afs.storage.models import pack_of
from afs.train.monitor import Monitor
from afs.train.objectives import OBJECTIVES
from afs.train.run import Run
from afs_models.packs.pack import Pack
from afs_models.training.trainer import Trainer

STATE, PACK = "state.pt", "pack"  # in a checkpoint; only the last holds the pack


def work(config: dict[str, Any]) -> None:
    run: Run = config["run"]
    progress, rank = config["progress"], ray.train.get_context().get_world_rank()
    torch.set_num_threads(run.threads)
    store, device = open_store(run.settings), str(ray.train.torch.get_device())
    pack = Pack(pack_of(run.settings), run.settings.models, device, "fp32")
    objective, faces = OBJECTIVES[run.recipe.method](run, pack, store, rank, progress.say)
    # Buffers are frozen networks' noise, and batch statistics, of which the first worker's are kept.
    model = ray.train.torch.prepare_model(objective, parallel_strategy_kwargs={"broadcast_buffers": False})
    trainer = Trainer(run.recipe, run.recipe.length(faces, run.workers), objective, model, rank)
    if checkpoint := ray.train.get_checkpoint():
        with checkpoint.as_directory() as folder:
            trainer.load(Path(folder, STATE))
        progress.say(f"worker {rank} is resuming after step {trainer.done}")

    monitor = Monitor(run, store, trainer.done, trainer.steps) if rank == 0 else None
    while trainer.done < trainer.steps:
        start = time.perf_counter()
        losses = trainer.step()
        if monitor:
            monitor.step(trainer.done, losses, time.perf_counter() - start)
            progress.step(trainer.done, trainer.steps)
        last = trainer.done == trainer.steps
        if last or trainer.done % run.checkpoint_every == 0:
            with TemporaryDirectory() as folder:
                if monitor:
                    monitor.sheet(trainer.done, objective.sheet())
                    trainer.save(Path(folder, STATE))
                    if last:
                        Path(folder, PACK).mkdir()
                        objective.export(Path(folder, PACK))
                ray.train.report(
                    {"step": trainer.done, **losses}, Checkpoint.from_directory(folder) if monitor else None
                )
            if monitor:
                progress.say(f"checkpoint after step {trainer.done}: loss {losses['total']:.4f}")
    if monitor:
        monitor.close()
