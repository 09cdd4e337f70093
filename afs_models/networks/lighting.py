"""The closed-form part of compositing: a face takes its target's soft light, and its colours.

Pictures are (B, 3, H, W) levels, and a weight (B, 1, H, W) says where the target shows skin.
"""

import torch
from torch import Tensor

from afs_models.geometry.blur import blur

BLACK = 0.03  # added before a ratio or a logarithm, which would magnify the noise in shadows
LIGHT = 22.0  # the Gaussian width of soft light, in pixels of a 256 px frame
ABOVE_LIPS = 0.58  # of an aligned picture's height
# Chosen by eye. A render's lips are too red, but all of the target's colour would draw its lips as well.
COLOUR, TARGETS_COLOUR = 4.0, 0.7  # a Gaussian width, and the share of coarser colour that is the target's


def levels(pictures: Tensor) -> Tensor:
    """[-1, 1] -> a scale on which light multiplies."""
    return (pictures.clamp(-1, 1) + 1) / 2 + BLACK


def pictures_of(levels: Tensor) -> Tensor:
    return 2 * (levels - BLACK) - 1


def mean_over(maps: Tensor, weight: Tensor) -> Tensor:
    return (maps * weight).sum((-2, -1), keepdim=True) / (weight.sum((-2, -1), keepdim=True) + 1)


def _slant(logs: Tensor, weight: Tensor) -> Tensor:
    """The plane that fits each map best where `weight` is."""
    steps = torch.linspace(-1, 1, weight.shape[-1], device=weight.device)
    terms = torch.stack(torch.broadcast_tensors(steps.new_ones(()), steps, steps[:, None])).flatten(1)
    weighted = weight.flatten(2) * terms
    normal = weighted @ terms.T + 0.1 * torch.eye(3, device=weight.device)  # there may be no weight at all
    return (logs.flatten(-2) @ weighted.mT @ torch.linalg.inv_ex(normal).inverse @ terms).view_as(logs)


def _soft_light(pictures: Tensor, weight: Tensor) -> Tensor:
    """The local mean colour. A blur alone falls short at the rim of a face that is lit from one side."""
    slant, soft = _slant(pictures.log(), weight).exp().clamp(BLACK, 2), weight + 1e-3
    # Far from any weight, the blur's rounding can be larger than its value.
    return (slant * blur(pictures / slant * soft, LIGHT) / blur(soft, LIGHT)).clamp(min=BLACK / 2)


def relit(face: Tensor, target: Tensor, weight: Tensor, vividness: Tensor | float = 1) -> Tensor:
    """`face`'s own shading, in `target`'s local mean colour.

    A gain alone would turn brows blue as it took the red out of skin. So the face's darks get the tint of
    the target's darks. What colour is left, such as that of lips, moves towards the target's.
    """
    both = torch.stack([face, target])
    means = _soft_light(both, weight)
    detail = (both / means).log()
    shade = detail.mean(2, keepdim=True)
    tint = detail - shade

    upper = weight * (torch.linspace(0, 1, weight.shape[2], device=weight.device) < ABOVE_LIPS)[:, None]
    slopes = mean_over(tint * shade, upper) / (mean_over(shade.square(), upper) + 1e-3)
    rest = tint - slopes * shade
    own, wanted = mean_over(rest.square().mean(2, keepdim=True), weight) + 1e-6
    colour = (wanted / own).sqrt().clamp(max=1) * vividness * rest[0]
    colour = colour + TARGETS_COLOUR * blur((rest[1] - colour) * weight, COLOUR)
    return means[1] * (shade[0] * (1 + slopes[1]) + colour).exp()
