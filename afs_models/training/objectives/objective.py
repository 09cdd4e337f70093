"""What a recipe gives to the training loop."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from pytorch_optimizer import SOAP
from torch import Tensor, nn

from afs_models.geometry.square import Pixels

Losses = dict[str, Tensor]


class Objective(nn.Module):
    """Losses over the parameters that require gradients. All chance comes from torch's seed."""

    def forward(self, batch: int) -> Losses:
        """Draw `batch` examples, and return each loss, unweighted."""
        raise NotImplementedError

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        return soap([p for p in self.parameters() if p.requires_grad], learning_rate)

    def sheet(self) -> list[list[Pixels]]:
        """Rows of inputs and results, to be looked at."""
        raise NotImplementedError

    def export(self, folder: Path) -> None:
        """Write the trained networks as the files of a pack."""
        raise NotImplementedError


def soap(parameters: Iterable[Any], learning_rate: float) -> torch.optim.Optimizer:
    """SOAP (Vyas et al., 2024) needs far fewer steps than Adam, and a step here costs far more than it does."""
    optimiser: torch.optim.Optimizer = SOAP(
        parameters, learning_rate, betas=(0.9, 0.98), precondition_frequency=40, max_precondition_dim=1024
    )
    return optimiser


def mixed_precision(device: torch.device) -> torch.autocast:
    """For the convolutional networks, where it is quicker. Landmarks and losses need more digits."""
    native = device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def picture_error(made: Tensor, wanted: Tensor) -> Tensor:
    """L1 on the pixels and on their differences, without which a blur would be a safe answer."""
    error = made - wanted
    return error.abs().mean() + error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
