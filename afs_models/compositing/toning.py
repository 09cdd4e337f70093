"""Keeps a black-and-white or toned photo in its own shades exactly, where the network only comes close."""

import torch
from torch import Tensor

DEGREE = 4  # of the curve from brightness to colour, which fits toners with a tint each for darks and lights
LEAST_COLOUR = 1.0  # 8-bit levels off that curve, on average. JPEG leaves a toned photo under it


def _powers(pictures: Tensor) -> Tensor:
    """(1, 3, H, W) -> (H * W, DEGREE + 1), of each pixel's brightness."""
    return torch.linalg.vander(pictures.mean(1).flatten().double(), N=DEGREE + 1)


def in_tone(result: Tensor, target: Tensor) -> Tensor:
    """`result` as it is, unless each of the target's colours follows from its brightness alone."""
    some = target[..., ::3, ::3]  # pixels enough for a curve
    powers, tints = _powers(some), (some - some.mean(1, keepdim=True))[0].flatten(1).T.double()
    ridge = 1e-3 * torch.eye(DEGREE + 1, device=target.device)
    curve = torch.linalg.solve(powers.T @ powers + ridge, powers.T @ tints)
    if 127.5 * (powers @ curve - tints).abs().mean() > LEAST_COLOUR:
        return result
    change = _powers(result.clamp(some.min(), some.max())) - _powers(target.clamp(some.min(), some.max()))
    retinting = (change @ curve).T.reshape(target.shape)
    return target + (result - target).mean(1, keepdim=True) + retinting.float()
