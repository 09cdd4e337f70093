"""Crops of a batch of faces, on their device and with gradients.

Meshes are (B, 468, 2 or 3), in the pictures' pixels. A batch of squares is a complex tensor (B, 2):
the centre and the axis of each, as in `Square`.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from afs_models.geometry.landmarks import DLIB_POINTS, DLIB_TEMPLATE

ENCODER_INPUT_SIDE = 256  # of the aligned frame that every encoder reads, and that crops are taken from
ARCFACE_SIDE = 112
ARCFACE_POINTS = [[33, 133], [362, 263], [4, 4], [61, 61], [291, 291]]  # eyes, nose and mouth corners
# Where ArcFace expects those, about the centre of a crop of side 1.
ARCFACE_TEMPLATE = [-0.158 - 0.038j, 0.157 - 0.04j, 0.141j, -0.129 + 0.325j, 0.132 + 0.323j]


def as_complex(points: Tensor) -> Tensor:
    return torch.complex(points[..., 0], points[..., 1])


def pixel_centres(side: int, device: torch.device) -> Tensor:
    """(side, side), complex."""
    steps = torch.arange(side, device=device) + 0.5
    return steps + 1j * steps[:, None]


def similarity(template: Tensor, places: Tensor) -> Tensor:
    """The shift and the turn (B, 2) that best take complex points `template` to `places`."""
    mean = template.mean(-1, keepdim=True)
    spread = template - mean
    turn = (places * spread.conj()).sum(-1) / (spread * spread.conj()).sum(-1)
    return torch.stack([places.mean(-1) - turn * mean[..., 0], turn], -1)


def _fitted(meshes: Tensor, points: Sequence[Sequence[int]], template: Sequence[complex]) -> Tensor:
    places = as_complex(meshes[:, torch.tensor(points)].mean(2))
    return similarity(places.new_tensor(template), places)


def dlib_squares(meshes: Tensor) -> Tensor:
    return _fitted(meshes, [[point] for point in DLIB_POINTS], DLIB_TEMPLATE)


def arcface_squares(meshes: Tensor) -> Tensor:
    return _fitted(meshes, ARCFACE_POINTS, ARCFACE_TEMPLATE)


def mesh_squares(meshes: Tensor) -> Tensor:
    """What the mesh network expects, for faces whose eyes are already level."""
    low, high = meshes[..., :2].aminmax(dim=1)
    return torch.stack([as_complex(low + high) / 2, 1.5 * (high - low).amax(1) + 0j], 1)


def sample(pictures: Tensor, places: Tensor, mode: str = "bilinear") -> Tensor:
    """Square pictures (B, C, S, S) at complex `places` (B, H, W) in their pixels -> (B, C, H, W)."""
    grid = torch.view_as_real(places) * (2 / pictures.shape[-1]) - 1
    return F.grid_sample(pictures.float(), grid, mode, padding_mode="border", align_corners=False)


def crop(pictures: Tensor, squares: Tensor, side: int) -> Tensor:
    centres, axes = squares[:, None, None].unbind(3)
    return sample(pictures, centres + axes * (pixel_centres(side, pictures.device) / side - (0.5 + 0.5j)))


def arcface_chips(pictures: Tensor, meshes: Tensor) -> Tensor:
    """(B, 3, 112, 112). A 256 px frame has nearly twice that detail, so each pixel is a mean of four."""
    return F.avg_pool2d(crop(pictures, arcface_squares(meshes), 2 * ARCFACE_SIDE), 2)


def into_squares(meshes: Tensor, squares: Tensor) -> Tensor:
    """(B, 468, 3) in pixels -> the same as fractions of each square, from its corner."""
    centres, axes = squares[:, None].unbind(2)
    flat = (as_complex(meshes) - centres) / axes + (0.5 + 0.5j)
    return torch.stack([flat.real, flat.imag, meshes[..., 2] / axes.abs()], 2)


def out_of_squares(meshes: Tensor, squares: Tensor) -> Tensor:
    """The inverse of `into_squares`."""
    centres, axes = squares[:, None].unbind(2)
    flat = centres + axes * (as_complex(meshes) - (0.5 + 0.5j))
    return torch.stack([flat.real, flat.imag, meshes[..., 2] * axes.abs()], 2)
