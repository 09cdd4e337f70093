"""Takes gradient steps so that a run that is resumed ends exactly where a clean one would."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from afs_models.errors import AfsError
from afs_models.training.objective import Objective
from afs_models.training.recipe import Recipe


def seed_torch(*parts: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence(parts).generate_state(1)[0]))


class Trainer:
    """`model` is the objective, or a wrapper of it that shares gradients between workers."""

    def __init__(
        self, recipe: Recipe, steps: int, objective: Objective, model: nn.Module, rank: int = 0
    ) -> None:
        self.recipe, self.steps, self.objective, self.model, self.rank = recipe, steps, objective, model, rank
        self.optimiser = objective.optimiser(recipe.rate)
        self.rates = [group["lr"] for group in self.optimiser.param_groups]
        self.done = 0

    def step(self) -> dict[str, float]:
        seed_torch(self.recipe.seed, self.done, self.rank)  # so there is no random state to save
        for group, rate in zip(self.optimiser.param_groups, self.rates, strict=True):
            group["lr"] = rate * self.recipe.rate_at(self.done, self.steps)
        losses = self.model(self.recipe.batch)
        total = torch.stack(list(losses.values())).sum()
        if not total.isfinite():
            raise AfsError(f"the loss is not finite at step {self.done}; lower the rate")
        self.optimiser.zero_grad()
        total.backward()
        self.optimiser.step()
        self.done += 1
        return {name: loss.item() for name, loss in (losses | {"total": total}).items()}

    def save(self, path: Path) -> None:
        """Only what changes: the trained parameters, and the statistics of batch norms."""
        trained = {name for name, p in self.objective.named_parameters() if p.requires_grad}
        state = self.objective.state_dict()
        changing = {key: x for key, x in state.items() if key in trained or key.startswith("h.")}
        torch.save(
            {"format": 1, "done": self.done, "state": changing, "optimiser": self.optimiser.state_dict()},
            path,
        )

    def load(self, path: Path) -> None:
        saved = torch.load(path, "cpu", weights_only=True)
        if saved["format"] != 1:
            raise AfsError("the checkpoint is of another format; upgrade AFS")
        self.objective.load_state_dict(saved["state"], strict=False)
        self.optimiser.load_state_dict(saved["optimiser"])
        self.done = saved["done"]
