"""Gives a drawn face the colour and light of the face that it replaces."""

import torch
import torch.nn.functional as F
from torch import Tensor

REACH = 0.08  # of the aligned frame's side: light varies more slowly than this, features faster


def match_lighting(face: Tensor, target: Tensor, weight: Tensor, side: float) -> Tensor:
    """Scale `face` so that its local mean colour, under `weight`, is the target's.

    Pictures are (B, 3, H, W) in [-1, 1], and `side` is the aligned frame's side in their pixels.
    """
    cell = max(round(REACH * side / 3), 1)

    def gaussian(count: int) -> Tensor:
        places = torch.arange(count, device=face.device) * cell / (REACH * side)
        return torch.exp(-0.5 * (places[:, None] - places) ** 2)

    def local_sum(picture: Tensor) -> Tensor:
        cells = F.avg_pool2d((picture + 1.05) * weight, cell, ceil_mode=True)
        return gaussian(cells.shape[2]) @ cells @ gaussian(cells.shape[3]) + 1e-6

    gain = F.interpolate(local_sum(target) / local_sum(face), face.shape[2:], mode="bilinear")
    return (face + 1.05) * gain - 1.05
