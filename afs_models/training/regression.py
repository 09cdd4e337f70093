"""Closed-form fits, which bring the compact encoder much of the way before any gradient step."""

import torch
from torch import Tensor, nn


def principal_axes(rows: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, the `count` widest unit axes, and the standard deviation along each."""
    mean = rows.mean(0)
    variances, axes = torch.linalg.eigh(torch.cov((rows - mean).T.double()))
    widest = variances.argsort(descending=True)[:count]
    return mean, axes.T[widest].float(), variances[widest].clamp(min=1e-8).sqrt().float()


def whitening(rows: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The weight and bias that give the `count` widest axes of `rows` about the same spread."""
    mean, axes, spread = principal_axes(rows, count)
    # The floor keeps faint axes faint: photographs differ from generated faces most on those.
    weight = axes / (spread[:, None] + 0.25 * spread.median() + 0.003 * spread.max())
    return weight, -weight @ mean


def ridge(inputs: Tensor, outputs: Tensor, penalty: float) -> tuple[Tensor, Tensor]:
    """The weight (outputs, inputs) and bias of a least-squares fit."""
    x = (inputs - inputs.mean(0)).double()
    gram = x.T @ x / len(x) + penalty * torch.eye(x.shape[1], device=x.device)
    weight = torch.linalg.solve(gram, x.T @ outputs.double() / len(x)).T.float()
    return weight, outputs.mean(0) - weight @ inputs.mean(0)


@torch.no_grad()
def assign(layer: nn.Module, weight: Tensor, bias: Tensor) -> None:
    layer.load_state_dict({"weight": weight, "bias": bias})
