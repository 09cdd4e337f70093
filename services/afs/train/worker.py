"""What each Ray Train worker runs, and how it reaches the terminal and Prometheus."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ray.train
import ray.train.torch
from ray.train import Checkpoint
from ray.util import metrics
from ray.util.queue import Queue
from torch import nn

from afs.train.loop import STATE, train_steps
from afs.train.progress import Progress
from afs.train.run import Run
from afs_models.training.trainer import Trainer


class RelayedProgress:
    """Brings progress from the workers to the terminal, apart from Ray's own chatter."""

    def __init__(self) -> None:
        self.queue = Queue(actor_options={"num_cpus": 0})

    def say(self, text: str) -> None:
        self.queue.put(("say", text))

    def step(self, done: int, steps: int) -> None:
        self.queue.put(("step", done, steps))

    @contextmanager
    def shown_on(self, terminal: Progress) -> Iterator[None]:
        def relay() -> None:
            for method, *arguments in iter(self.queue.get, None):
                getattr(terminal, method)(*arguments)

        reader = threading.Thread(target=relay, daemon=True)
        reader.start()
        try:
            yield
        finally:
            self.queue.put(None)
            reader.join()


class RayWorker:
    def __init__(self, run: Run) -> None:
        self.rank, self.device = ray.train.get_context().get_world_rank(), str(ray.train.torch.get_device())
        self.pairs_per_step = run.recipe.batch * run.workers
        self.pairs = metrics.Counter("afs_train_pairs", "Pairs trained on.")
        self.progress = metrics.Gauge("afs_train_progress", "The share of the steps that is done.")
        self.loss = metrics.Gauge("afs_train_loss", "Each weighted loss.", ("loss",))
        self.seconds = metrics.Gauge("afs_train_step_seconds", "Time that the last step took.")

    def shared(self, model: nn.Module) -> nn.Module:
        # Buffers are frozen networks' noise, and batch statistics, of which the first worker's are kept.
        return ray.train.torch.prepare_model(model, parallel_strategy_kwargs={"broadcast_buffers": False})

    def resume(self, trainer: Trainer) -> None:
        if checkpoint := ray.train.get_checkpoint():
            with checkpoint.as_directory() as folder:
                trainer.load(Path(folder, STATE))

    def stepped(self, trainer: Trainer, losses: dict[str, float], seconds: float) -> None:
        for name, value in losses.items():
            self.loss.set(value, {"loss": name})
        self.pairs.inc(self.pairs_per_step)
        self.progress.set(trainer.done / trainer.steps)
        self.seconds.set(seconds)

    def checkpoint(self, trainer: Trainer, folder: Path | None) -> None:
        ray.train.report({"step": trainer.done}, Checkpoint.from_directory(folder) if folder else None)


def work(config: dict[str, Any]) -> None:
    train_steps(config["run"], RayWorker(config["run"]), config["progress"])
