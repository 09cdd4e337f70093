"""The thin-plate-spline warp that lays a rendered face on the face that it replaces."""

import torch
import torch.nn.functional as F
from torch import Tensor

from afs_models.geometry.crops import as_complex, pixel_centres, similarity
from afs_models.geometry.landmarks import BROWS, INNER_LIPS, LEFT_EYE, NOSE, OUTER_LIPS, OVAL, RIGHT_EYE

STEP = 3  # pixels between the places where the warp is computed
STIFFNESS = 1e-3  # enough to keep a closed mouth's two lips, which coincide, from tearing
PINNED = OVAL[::2] + LEFT_EYE[::2] + RIGHT_EYE[::2] + INNER_LIPS  # these land exactly on the target's
LOOSE = BROWS[::2] + NOSE  # these carry identity, so they keep most of their rendered shape
FOLLOW = 0.35  # how far a loose point moves towards the target's


def anchors(rendered: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    """Complex places (B, N) in the render, and where in the target each must land."""
    start, goal = as_complex(rendered), as_complex(target)
    shift, turn = similarity(start, goal)[:, None].unbind(2)
    rigid = shift + turn * start
    loose = rigid[:, LOOSE] + FOLLOW * (goal - rigid)[:, LOOSE]
    # Lips keep their rendered thickness, measured from the target's mouth opening.
    lips = (goal - rigid)[:, INNER_LIPS[::2]] + rigid[:, OUTER_LIPS[::2]]
    return start[:, PINNED + LOOSE + OUTER_LIPS[::2]], torch.cat([goal[:, PINNED], loose, lips], 1)


def _basis(places: Tensor, knots: Tensor) -> Tensor:
    """(B, P, N + 3): each knot's radial function at each place, and then the affine terms."""
    x, y = places.real[..., None], places.imag[..., None]
    squared = (x - knots.real[:, None]).square() + (y - knots.imag[:, None]).square()
    return torch.cat([squared * (squared + 1e-9).log(), torch.ones_like(x), x, y], 2)


def origins(rendered: Tensor, target: Tensor, side: int) -> Tensor:
    """(B, side, side), complex: for each pixel of the target, its place in the render.

    Each mesh is in its own picture's pixels.
    """
    return warp(*anchors(rendered, target), side)


def warp(start: Tensor, landing: Tensor, side: int) -> Tensor:
    """As `origins`, for any complex places (B, N) and where each must land."""
    knots, count = landing.to(torch.cdouble) / side, landing.shape[1]
    rows = _basis(knots, knots) + STIFFNESS * torch.eye(count, count + 3, device=knots.device)
    system = torch.cat([rows, F.pad(rows[..., count:].mT, (0, 3))], 1)
    weights = torch.linalg.solve_ex(system, F.pad(torch.view_as_real(start).double(), (0, 0, 0, 3))).result

    cells = side // STEP
    places = (pixel_centres(cells, knots.device) / cells).flatten().expand(len(knots), -1)
    # In double precision, as the terms nearly cancel, and a GPU's fast products keep only three digits.
    coarse = (
        (_basis(places, knots.to(torch.cfloat)).double() @ weights).float().mT.unflatten(2, (cells, cells))
    )
    x, y = F.interpolate(coarse, size=side, mode="bilinear").unbind(1)
    return torch.complex(x, y)
