"""Gives a drawn face the colour and light of the face that it replaces."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

REACH = 0.08  # of the aligned frame's side: light varies more slowly than this, features faster


def match_lighting(face: Tensor, target: Tensor, weight: Tensor, side: float) -> Tensor:
    """Scale `face` so that its local mean colour, under `weight`, is the target's.

    Pictures are (B, 3, H, W) in [-1, 1], and `side` is the aligned frame's side in their pixels.
    """

    def gaussians(length: int) -> Tensor:
        """(cells, length): the weights around each of a few even places along one axis."""
        cells = math.ceil(3 * length / (REACH * side))
        places, pixels = ((torch.arange(n, device=face.device) + 0.5) * length / n for n in (cells, length))
        distances = ((places[:, None] - pixels) / (REACH * side)).clamp(-6, 6)  # subnormal numbers are slow
        return torch.exp(-0.5 * distances**2)

    down, across = map(gaussians, face.shape[2:])
    light, wanted = (down @ ((picture + 1.05) * weight) @ across.T + 1e-4 for picture in (face, target))
    return (face + 1.05) * F.interpolate(wanted / light, face.shape[2:], mode="bilinear") - 1.05
