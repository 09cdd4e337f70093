"""Gaussian blur as two matrix products, which cost the same for any width."""

from functools import cache

import torch
from torch import Tensor


def _weights(side: int, sigma: Tensor) -> Tensor:
    steps = torch.arange(side, device=sigma.device)
    distances = ((steps[:, None] - steps) / sigma.clamp(min=1e-3)).clamp(-8, 8)  # subnormal numbers are slow
    return (-0.5 * distances.square()).softmax(-1)


@cache
@torch.inference_mode(False)  # so that training can use those that a swap made
def _fixed_weights(side: int, sigma: float, device: torch.device) -> Tensor:
    return _weights(side, torch.tensor(sigma, device=device))


def blur(pictures: Tensor, sigma: float | Tensor, across: Tensor | None = None) -> Tensor:
    """For square pictures. `sigma` is in pixels, for all or (B, 1, 1, 1); `across` gives x its own."""
    side = pictures.shape[-1]
    down = (
        _weights(side, sigma) if isinstance(sigma, Tensor) else _fixed_weights(side, sigma, pictures.device)
    )
    return down @ (pictures @ (down if across is None else _weights(side, across)).mT)
