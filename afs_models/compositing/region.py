"""The part of a face that a swap may replace, from its mesh."""

import torch
import torch.nn.functional as F
from torch import Tensor

from afs_models.geometry.landmarks import BROWS, INNER_LIPS, LEFT_EYE, RIGHT_EYE
from afs_models.networks.window import Window

# Compositing works on this part of a 256 px aligned frame, which holds the face at any usual pose.
SMALL_FRAME_SIDE, CROP_SIDE = 256, 192
CROP = Window(top=7, left=4, bottom=31, right=28)
CROP_CORNER = (32, 56, 0)  # x, y and depth
DIRECTIONS = 32  # sides of the polygon that stands for a face's outline
FEATHER = 8.0  # pixels, inside the outline so that a jaw is never drawn twice
FOREHEAD_FEATHER = 22.0  # wider, since an edge shows most on bare skin, and little identity lies there
RIM = 1.5  # pixels over which an eye's or the mouth's opening fades


def smoothstep(x: Tensor) -> Tensor:
    x = x.clamp(0, 1)
    return x * x * (3 - 2 * x)


def depth_inside(points: Tensor, side: int) -> Tensor:
    """(B, 1, side, side): how far each pixel lies inside the convex hull of points (B, N, 2 or 3).

    The mesh's own outline would not do: on a turned head, its far side lies behind the cheek and nose.
    """
    angles = torch.arange(DIRECTIONS, device=points.device) * (2 * torch.pi / DIRECTIONS)
    normals = torch.stack([angles.cos(), angles.sin()])
    reach = (points[..., :2, None] * normals).sum(2).amax(1)  # (B, DIRECTIONS)
    steps = torch.linspace(0.5, side - 0.5, side // 3, device=points.device)  # it is smooth, so few will do
    along = steps[:, None, None] * normals[1] + steps[:, None] * normals[0]
    coarse = (reach[:, None, None] - along).amin(3)[:, None]
    return F.interpolate(coarse, side, mode="bilinear", align_corners=True)


def _height_at(curve: Tensor, columns: Tensor) -> Tensor:
    """The y of a line through points (B, N, 2) that run from left to right."""
    x, y = curve[..., 0].cummax(1).values[..., None], curve[..., 1, None]
    passed = ((columns - x[:, :-1]) / (x.diff(dim=1) + 1e-3)).clamp(0, 1)
    return y[:, 0] + (passed * y.diff(dim=1)).sum(1)


def opening(outline: Tensor, side: int) -> Tensor:
    """(B, 1, side, side): 1 inside a level outline that runs from its left corner, over the top and back."""
    steps, half = torch.arange(side, device=outline.device) + 0.5, outline.shape[1] // 2
    upper, lower = outline[:, : half + 1], torch.cat([outline[:, :1], outline[:, half:].flip(1)], 1)
    below_upper, below_lower = (
        ((steps[:, None] - _height_at(curve, steps)[:, None]) / RIM + 0.5).clamp(0, 1)
        for curve in (upper, lower)
    )
    return (below_upper - below_lower).relu()[:, None]


def face_region(meshes: Tensor, replace_eyes: bool | Tensor = False) -> Tensor:
    """(B, 1, 192, 192), for meshes in the crop's pixels.

    The inside of the mouth stays the target's, and so by default do the eyeballs, and with them the gaze.
    """
    steps = torch.arange(CROP_SIDE, device=meshes.device) + 0.5
    to_edge = torch.minimum(steps, CROP_SIDE - steps)
    depth = depth_inside(meshes, CROP_SIDE).minimum(torch.minimum(to_edge[:, None], to_edge) - 2)
    right_eye = RIGHT_EYE[8::-1] + RIGHT_EYE[:8:-1]  # it is listed from its right corner
    eyes = opening(meshes[:, LEFT_EYE], CROP_SIDE) + opening(meshes[:, right_eye], CROP_SIDE)
    kept = opening(meshes[:, INNER_LIPS], CROP_SIDE) + eyes * (1 - 1.0 * replace_eyes)
    brows = meshes[:, BROWS, 1].amin(1).view(-1, 1, 1, 1)
    feather = FEATHER + (FOREHEAD_FEATHER - FEATHER) * smoothstep((brows - steps[:, None]) / 12)
    return smoothstep(depth / feather) * (1 - kept.clamp(max=1))
