"""What a swap is scored on, with gradients: whom it looks like, where its landmarks lie, how harsh it is.

Pictures are at the scale of a 256 px frame, with meshes in their pixels.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry.blur import blur, blur_each
from afs_models.geometry.crops import arcface_chips, as_complex, crop, dlib_squares, similarity
from afs_models.geometry.landmarks import BROWS, INNER_LIPS, LEFT_EYE, RIGHT_EYE
from afs_models.networks.compact_encoder import KEPT
from afs_models.networks.conv_chain import ConvChain
from afs_models.networks.dlib_resnet import CHIP, DlibResNet
from afs_models.networks.lighting import levels
from afs_models.training.objectives.objective import Losses, mixed_precision
from afs_models.training.regression import principal_axes

EXPRESSIVE = LEFT_EYE + RIGHT_EYE + INNER_LIPS + BROWS
# Pairs of points whose distance is an expression: the lips' gap, the mouth's width, the lids' gaps, the
# lift of the mouth's corners, and the height of the inner brows.
SPANS = ([13, 82, 312, 61, 159, 386, 61, 291, 107, 336], [14, 87, 317, 291, 145, 374, 13, 13, 133, 362])
MARGIN = 0.05  # of leakage below chance, since photos leak more than generated faces do
JITTER = 1.2  # pixels, of each landmark that a recogniser's crop is fitted to


class People(NamedTuple):
    """Who some faces are, to each recogniser."""

    teacher: Tensor
    dlib: Tensor

    def at(self, rows: Tensor) -> "People":
        return People(self.teacher[rows], self.dlib[rows])


class Recognisers(nn.Module):
    """Two of different families, since a face that is fitted to one alone flatters only that one."""

    def __init__(self, teacher: ConvChain, dlib: DlibResNet) -> None:
        super().__init__()
        self.teacher, self.dlib = teacher, dlib

    def by_teacher(self, pictures: Tensor, meshes: Tensor) -> Tensor:
        chips = arcface_chips(pictures, meshes)
        with mixed_precision(pictures.device):
            return self.teacher(chips)

    def by_dlib(self, pictures: Tensor, meshes: Tensor) -> Tensor:
        chips = crop(pictures, dlib_squares(meshes), CHIP)
        with mixed_precision(pictures.device):
            return self.dlib(chips).float()

    def forward(self, pictures: Tensor, meshes: Tensor) -> People:
        return People(self.by_teacher(pictures, meshes), self.by_dlib(pictures, meshes))


class IdentityLoss:
    """Eq. 9 for both recognisers. `everyone` is who the faces of the training set are."""

    def __init__(self, recognisers: Recognisers, everyone: People) -> None:
        self.recognisers = recognisers
        # dlib's likeness is judged half-way to white: its widest axes, sex and age, do not tell people apart.
        self.centre, axes, spread = principal_axes(everyone.dlib, KEPT["embedding"])
        self.metric = axes.T / (spread + spread.median()).sqrt()

    def _cosines(self, these: People, those: People) -> Tensor:
        """(2, B)"""
        first, second = ((people.dlib - self.centre) @ self.metric for people in (these, those))
        return torch.stack(
            [F.cosine_similarity(these.teacher, those.teacher), F.cosine_similarity(first, second)]
        )

    def __call__(self, swaps: Tensor, meshes: Tensor, sources: People, targets: People) -> Losses:
        """The recognisers see swaps jittered, relit and softened, to leave no blind spot to fit."""
        seen = self.recognisers(_varied(swaps), meshes + JITTER * torch.randn_like(meshes))
        teacher, dlib = 1 - self._cosines(seen, sources).mean(1)
        # A true likeness of the source would share this much with the target.
        by_chance = self._cosines(sources, targets)
        leakage = (self._cosines(seen, targets) - by_chance * by_chance.clamp(min=0.5) + MARGIN).relu()
        return {"teacher": teacher, "dlib": dlib, "leakage": (2 * leakage[0] + leakage[1]).mean() / 3}


def _varied(pictures: Tensor) -> Tensor:
    def factor(spread: float, channels: int = 1) -> Tensor:
        return (spread * torch.randn(len(pictures), channels, 1, 1, device=pictures.device)).exp()

    x = blur_each(levels(pictures), 0.6 * factor(0.4)) ** factor(0.12) * factor(0.08) * factor(0.03, 3)
    x = x.mean(1, keepdim=True).lerp(x, factor(0.2))
    return 2 * x - 1.06 + 0.015 * factor(0.5) * torch.randn_like(x[:, :1])


def geometry_losses(found: Tensor, wanted: Tensor) -> Losses:
    """How far the meshes `found` in renders lie from the targets', in pixels."""
    start, goal = as_complex(found), as_complex(wanted)
    shift, turn = similarity(start, goal)[:, None].unbind(2)
    # The warp makes up for a face's place and size, so those count for little.
    offsets = torch.view_as_real(0.75 * (shift + turn * start) + 0.25 * start - goal)
    distances = offsets.norm(dim=2)
    return {
        "landmarks": (distances.mean() + distances[:, EXPRESSIVE].mean()) / 2,
        "expression": (offsets[:, SPANS[0]] - offsets[:, SPANS[1]]).norm(dim=2).mean(),
    }


def contrast_loss(swaps: Tensor, targets: Tensor, region: Tensor) -> Tensor:
    """Deep wrinkles and heavy brows please a recogniser.

    So no part of a swap may have much stronger edges than the target's, and the whole has about the same.
    """
    grey = (levels(torch.stack([swaps, targets])).mean(2, keepdim=True) + 0.05).log()
    edges = (blur(grey, 1.0) - blur(grey, 5.0)).abs() * region
    local_swap, local_target = (blur(edges, 8.0) + 0.01).log()
    whole_swap, whole_target = (edges.mean((2, 3, 4)) + 1e-3).log()
    harsher = (local_swap - local_target - 0.15).relu().square() * region
    return 2 * harsher.mean() + (whole_swap - whole_target).square().mean()
