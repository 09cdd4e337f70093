"""Gaussian blur of square pictures, with gradients. Near an edge, it is the mean of what lies inside."""

import math
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

NARROW = 2.0  # pixels. Below this width a convolution is quicker, and above it matrix products are
NEGLIGIBLE = 1e-5  # a singular value of a blur's matrix, of which the largest is 1


def _weights(side: int, sigma: Tensor) -> Tensor:
    """The matrix that blurs each column."""
    steps = torch.arange(side, device=sigma.device)
    distances = ((steps[:, None] - steps) / sigma.clamp(min=1e-3)).clamp(-8, 8)  # subnormal numbers are slow
    return (-0.5 * distances.square()).softmax(-1)


@cache
@torch.inference_mode(False)  # so that training can use those that a swap made
def _factors(side: int, sigma: float, device: torch.device) -> tuple[Tensor, Tensor]:
    """A wide blur's matrix has a low rank, so two thin ones make it."""
    left, strengths, right = torch.linalg.svd(_weights(side, torch.tensor(sigma)).double())
    kept = strengths > NEGLIGIBLE
    return (left * strengths)[:, kept].float().to(device), right[kept].float().to(device)


def _convolved(pictures: Tensor, sigma: float) -> Tensor:
    planes, reach = pictures.reshape(1, -1, *pictures.shape[-2:]), math.ceil(3.5 * sigma)
    count, steps = planes.shape[1], torch.arange(-reach, reach + 1, device=pictures.device)
    kernel = (-0.5 * (steps / sigma).square()).exp().view(1, 1, 1, -1)
    inside = F.conv2d(torch.ones_like(planes[:, :1, :1]), kernel, padding="same")
    for taps in (kernel, kernel.mT):
        planes = F.conv2d(planes, taps.repeat(count, 1, 1, 1), padding="same", groups=count)
    return (planes / (inside * inside.mT)).view(pictures.shape)


def blur(pictures: Tensor, sigma: float) -> Tensor:
    """`sigma` is in pixels."""
    if sigma < NARROW:
        return _convolved(pictures, sigma)
    spread, gather = _factors(pictures.shape[-1], sigma, pictures.device)
    return spread @ (gather @ (pictures @ gather.T)) @ spread.T


def blur_each(pictures: Tensor, sigmas: Tensor, across: Tensor | None = None) -> Tensor:
    """Each picture by its own width (B, 1, 1, 1). `across` gives x other widths than y."""
    side = pictures.shape[-1]
    down = _weights(side, sigmas)
    return down @ (pictures @ (down if across is None else _weights(side, across)).mT)
