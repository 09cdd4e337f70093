"""What a recipe gives to the training loop."""

from pathlib import Path

import torch
from torch import Tensor, nn

from afs_models.geometry.square import Pixels


class Objective(nn.Module):
    """Losses over the parameters that require gradients. All chance comes from torch's seed."""

    def forward(self, batch: int) -> dict[str, Tensor]:
        """Draw `batch` pairs, and return each loss already weighted."""
        raise NotImplementedError

    def optimiser(self, rate: float) -> torch.optim.Optimizer:
        return torch.optim.Adam([p for p in self.parameters() if p.requires_grad], rate)

    def sheet(self) -> list[list[Pixels]]:
        """Rows of sources, targets and swaps, to be looked at."""
        raise NotImplementedError

    def export(self, folder: Path) -> None:
        """Write the trained networks as the files of a pack."""
        raise NotImplementedError
