"""Takes gradient steps so that a run that is resumed ends exactly where a clean one would."""

import warnings
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import lr_scheduler

from afs_models.errors import AfsError
from afs_models.training.objectives.objective import Objective
from afs_models.training.recipe import Recipe

FORMAT = 1


def seed_torch(*parts: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence(parts).generate_state(1)[0]))


class Trainer:
    """`model` is the objective, or a wrapper of it that shares gradients between workers."""

    def __init__(
        self, recipe: Recipe, steps: int, objective: Objective, model: nn.Module, rank: int = 0
    ) -> None:
        self.recipe, self.steps, self.objective, self.model, self.rank = recipe, steps, objective, model, rank
        self.optimiser = objective.optimiser(recipe.learning_rate)
        self.schedule = self._schedule()
        self.done = 0

    def _schedule(self) -> lr_scheduler.LRScheduler:
        """A linear warm-up, and then a cosine down to the final learning rate."""
        cosine = lr_scheduler.CosineAnnealingLR(self.optimiser, self.steps, self.recipe.final_learning_rate)
        if not self.recipe.warm_up:
            return cosine
        warm_up = lr_scheduler.LinearLR(self.optimiser, 0.1, total_iters=self.recipe.warm_up)
        return lr_scheduler.ChainedScheduler([warm_up, cosine])

    def step(self) -> dict[str, float]:
        """Returns each weighted loss, and their total."""
        seed_torch(self.recipe.seed, self.done, self.rank)  # so there is no random state to save
        losses = {name: self.recipe.weights[name] * x for name, x in self.model(self.recipe.batch).items()}
        losses["total"] = torch.stack(list(losses.values())).sum()
        self.optimiser.zero_grad()
        losses["total"].backward()
        if self.recipe.largest_gradient:
            self._tame_gradients(self.recipe.largest_gradient)
        self.optimiser.step()
        self.schedule.step()
        values = dict(zip(losses, torch.stack(list(losses.values())).tolist(), strict=True))
        if not np.isfinite(values["total"]):
            raise AfsError(f"the loss is not finite at step {self.done}; lower the learning rate")
        self.done += 1
        return values

    def _tame_gradients(self, largest: float) -> None:
        """One degenerate face must not end a run."""
        learning = [p for p in self.objective.parameters() if p.grad is not None]
        for parameter in learning:
            cast(Tensor, parameter.grad).nan_to_num_(0, 0, 0)
        nn.utils.clip_grad_norm_(learning, largest)

    def save(self, path: Path) -> None:
        """Only what changes: the parameters of networks that learn, and those networks' buffers."""
        learning = [
            name
            for name, network in self.objective.named_children()
            if any(parameter.requires_grad for parameter in network.parameters())
        ]
        state = {
            key: x for key, x in self.objective.state_dict().items() if key.partition(".")[0] in learning
        }
        torch.save(
            {"format": FORMAT, "done": self.done, "state": state, "optimiser": self.optimiser.state_dict()},
            path,
        )

    def load(self, path: Path) -> None:
        saved = torch.load(path, "cpu", weights_only=True)
        if saved["format"] != FORMAT:
            raise AfsError("the checkpoint is of another format; upgrade AFS")
        self.objective.load_state_dict(saved["state"], strict=False)
        self.done = saved["done"]
        with warnings.catch_warnings(action="ignore"):  # of a schedule that steps without its optimiser
            for _ in range(self.done):
                self.schedule.step()
        self.optimiser.load_state_dict(saved["optimiser"])
