"""Gaussian blur as two matrix products, which cost the same for any width."""

import torch
from torch import Tensor


def _weights(side: int, sigma: Tensor) -> Tensor:
    steps = torch.arange(side, device=sigma.device)
    distances = ((steps[:, None] - steps) / sigma.clamp(min=1e-3)).clamp(-8, 8)  # subnormal numbers are slow
    return (-0.5 * distances.square()).softmax(-1)


def blur(pictures: Tensor, sigma: float | Tensor, across: Tensor | None = None) -> Tensor:
    """For square pictures. `sigma` is in pixels, for all or (B, 1, 1, 1); `across` gives x its own."""
    side = pictures.shape[-1]
    down = _weights(side, sigma if isinstance(sigma, Tensor) else pictures.new_full((), sigma))
    return down @ pictures @ (down if across is None else _weights(side, across)).mT
