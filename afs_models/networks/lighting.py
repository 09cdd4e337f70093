"""The closed-form part of compositing: a face takes its target's soft light, and its colours.

Pictures are (B, 3, H, W) levels, and a weight (B, 1, H, W) says where the target shows skin.
"""

import torch
from torch import Tensor

from afs_models.geometry.blur import blur

BLACK = 0.03  # added before a ratio or a logarithm, which would magnify the noise in shadows
LIGHT = 22.0  # the Gaussian width of soft light, in pixels of a 256 px frame
ABOVE_LIPS = 0.58  # of an aligned picture's height
MOST_COLOUR = 0.8  # of a render's own, chosen by eye: its lips are too vivid


def levels(pictures: Tensor) -> Tensor:
    """[-1, 1] -> a scale on which light multiplies."""
    return (pictures.clamp(-1, 1) + 1) / 2 + BLACK


def pictures_of(levels: Tensor) -> Tensor:
    return 2 * (levels - BLACK) - 1


def mean_over(maps: Tensor, weight: Tensor) -> Tensor:
    return (maps * weight).sum((-2, -1), keepdim=True) / (weight.sum((-2, -1), keepdim=True) + 1)


def relit(face: Tensor, target: Tensor, weight: Tensor, vividness: Tensor | float = 1) -> Tensor:
    """`face`'s own shading, in `target`'s local mean colour.

    A gain alone would turn brows blue as it took the red out of skin. So the face's darks get the tint of
    the target's darks, and what colour is left, such as that of lips, is no stronger than the target's.
    """
    both, soft = torch.stack([face, target]), weight + 1e-3
    means = blur(both * soft, LIGHT) / blur(soft, LIGHT)
    detail = (both / means).log()
    shade = detail.mean(2, keepdim=True)
    tint = detail - shade

    upper = weight * (torch.linspace(0, 1, weight.shape[2], device=weight.device) < ABOVE_LIPS)[:, None]
    slopes = mean_over(tint * shade, upper) / (mean_over(shade.square(), upper) + 1e-3)
    rest = tint - slopes * shade
    own, wanted = mean_over(rest.square().mean(2, keepdim=True), weight) + 1e-6
    share = (wanted / own).sqrt().clamp(max=MOST_COLOUR) * vividness
    return means[1] * (shade[0] * (1 + slopes[1]) + share * rest[0]).exp()
