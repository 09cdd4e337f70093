"""The compact pack's style extractor: an `h` that is a linear projection.

A projection meets Proposition 1 exactly, so a chain of swaps never changes the identity code.
As in the paper's Remark 1, one part of a code names the identity: here it is the last row, which
the compact generator does not read. `h` takes those coordinates and removes what they add to
every row.
"""

import torch
from torch import Tensor, nn

from afs_models.latent import WIDTH

RANK = 256
BANDS = (0, 0, 0, 1, 1, 2, 2, 3, 3, *[4] * 8, 5)  # rows of one band hold the same values


def identity_code(coordinates: Tensor, directions: Tensor) -> Tensor:
    """(B, RANK) and (RANK, bands, 512) -> (B, 18, 512)."""
    return torch.einsum("bk,kgd->bgd", coordinates, directions)[:, BANDS]


class IdentityProjection(nn.Module):
    directions: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.coordinates = nn.Linear(WIDTH, RANK)
        self.register_buffer("directions", torch.empty(RANK, max(BANDS) + 1, WIDTH))

    def forward(self, w: Tensor) -> Tensor:
        return w - identity_code(self.coordinates(w[:, -1]), self.directions)
