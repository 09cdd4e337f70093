"""Rough readings of hair and glasses on generated faces, which come with no labels.

They are good enough to sort faces into bare ones and ones that can lend a fringe or a beard.
Pictures are in [-1, 1] and at the scale of a 256 px frame, with meshes in their pixels.
"""

import torch
from torch import Tensor

from afs_models.compositing.region import depth_inside, smoothstep
from afs_models.geometry.blur import blur
from afs_models.geometry.crops import as_complex, pixel_centres, sample
from afs_models.geometry.landmarks import BROWS, LEFT_EYE, OUTER_LIPS, RIGHT_EYE
from afs_models.networks.lighting import levels

BARE_SKIN = [50, 280, 101, 330, 205, 425, 36, 266, 195, 5, 9]  # cheeks, nose, and between the brows
RIM_PLACES = [168, 6, 119, 348, 118, 347]  # the bridge of the nose, and under each eye
UNDER_EYES = [230, 450, 229, 449]  # which dark lenses cover
WHISKERS = [167, 393, 165, 391, 199, 175, 208, 428, 32, 262, 211, 431]  # upper lip and chin
NOSE_BASE = 2


def skin_colour(pictures: Tensor, meshes: Tensor) -> Tensor:
    """(B, 3, 1, 1)"""
    return sample(pictures, as_complex(meshes[:, None, BARE_SKIN])).median(3, keepdim=True).values


def unlike_skin(pictures: Tensor, meshes: Tensor) -> Tensor:
    """(B, 1, H, W): from 0 on skin to 1 where it is much darker or of another hue."""
    ratio = (levels(blur(pictures, 0.7)) / levels(skin_colour(pictures, meshes))).log()
    brightness = ratio.mean(1, keepdim=True)
    hue = (ratio - brightness).square().sum(1, keepdim=True).sqrt()
    return smoothstep(((-brightness).relu() + 2.5 * hue - 0.45) / 0.35)


def _around(points: Tensor, side: int, margin: float) -> Tensor:
    return smoothstep((depth_inside(points, side) + margin) / 3 + 0.5)


def hair_zone(meshes: Tensor, side: int) -> Tensor:
    """Above the brows, and down the sides of the face, where what is not skin is hair or background."""
    rows = pixel_centres(side, meshes.device).imag
    brows = meshes[:, BROWS, 1].amin(1).view(-1, 1, 1, 1)
    features = _around(meshes[:, BROWS + LEFT_EYE + RIGHT_EYE + OUTER_LIPS], side, 5)
    rim = 1 - smoothstep((depth_inside(meshes, side) - 6) / 6)
    return torch.maximum(smoothstep((brows + 12 - rows) / 6), rim) * (1 - features)


def beard_zone(meshes: Tensor, side: int) -> Tensor:
    """Below the nose and up the jaw towards the ears, without the lips."""
    offsets = pixel_centres(side, meshes.device) - as_complex(meshes[:, NOSE_BASE]).view(-1, 1, 1, 1)
    below = smoothstep((offsets.imag + (offsets.real.abs() - 28).relu() * 0.7) / 5)
    return below * _around(meshes, side, 12) * (1 - _around(meshes[:, OUTER_LIPS], side, 0))


def rims(pictures: Tensor, meshes: Tensor) -> Tensor:
    """(B,): the strength of thin level lines on the nose's bridge and under the eyes, as glasses make."""
    down = 1j * torch.arange(-7, 8, device=pictures.device)
    profiles = sample(levels(pictures), as_complex(meshes[:, RIM_PLACES, None]) + down).mean(1).log()
    return profiles.diff(n=2).abs().amax(2).mean(1)


def whisker_shade(pictures: Tensor, meshes: Tensor) -> Tensor:
    """(B, points): how much darker than the bare skin the upper lip and the chin are, as a logarithm."""
    grey = blur(levels(pictures).mean(1, keepdim=True), 2.0).log()
    skin, whiskers = (
        sample(grey, as_complex(meshes[:, None, part])).flatten(1) for part in (BARE_SKIN, WHISKERS)
    )
    return skin.mean(1, keepdim=True) - whiskers


def attributes(pictures: Tensor, meshes: Tensor) -> dict[str, Tensor]:
    """A score (B,) for each of `fringe`, `beard`, `glasses` and the skin's `lightness`."""
    side = pictures.shape[-1]
    foreign, forehead = (
        unlike_skin(pictures, meshes),
        hair_zone(meshes, side) * (depth_inside(meshes, side) > 8),
    )
    grey = levels(pictures).mean(1, keepdim=True).log()
    roughness = blur((grey - blur(grey, 1.0)).abs(), 2.0)

    def at(picture: Tensor, points: list[int]) -> Tensor:
        return sample(picture, as_complex(meshes[:, None, points])).flatten(1)

    return {
        "fringe": (foreign * forehead).sum((1, 2, 3)) / (forehead.sum((1, 2, 3)) + 1),
        "beard": at(roughness, WHISKERS).median(1).values * (0.5 + at(foreign, WHISKERS).mean(1)),
        "glasses": rims(pictures, meshes) + 0.15 * at(foreign, UNDER_EYES).amin(1),
        "lightness": skin_colour(pictures, meshes).mean((1, 2, 3)),
    }
