"""The compact pack's encoder: an aligned face, its mesh and its embedding -> a code in W+.

It learns from generated faces alone, so it reads only features that mean the same in a photograph.
The code is the sum of two heads. The identity head sees who the person is, and nothing else. The
style head also sees the mesh and a thumbnail; it needs the person only to leave them out.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry.crops import arcface_chips, arcface_squares, into_squares
from afs_models.latent import EMBEDDING, WIDTH
from afs_models.networks.identity_network import FEATURES, IdentityNetwork
from afs_models.networks.identity_projection import BANDS, RANK

THUMBNAIL_SIDE = 16
# How many principal axes are kept of each feature. dlib's embeddings span only 76.
KEPT = {"embedding": 76, "mesh": 112, "thumbnail": 96}
PERSON_FEATURES = FEATURES + KEPT["embedding"]
ALL_FEATURES = FEATURES + sum(KEPT.values())
RENDERED_BANDS = max(BANDS)  # the last band is the identity row, which the generator does not read
AXES = 384  # principal axes of W; the heads answer in standard deviations along them
HIDDEN = 512


class Features(NamedTuple):
    identity: Tensor  # (B, 128), from the identity network
    embedding: Tensor  # (B, 128), from dlib's recogniser
    mesh: Tensor  # (B, 1404), with its place, size and roll taken out
    thumbnail: Tensor  # (B, 768)


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    """It starts by adding nothing to the linear path beside it."""
    last = nn.Linear(HIDDEN, outputs, bias=False)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, HIDDEN), nn.GELU(), last)


class Heads(nn.Module):
    """All that the `compact` preset trains."""

    w_avg: Tensor
    axes: Tensor
    identity_row: Tensor

    def __init__(self) -> None:
        super().__init__()
        sizes = {"embedding": EMBEDDING, "mesh": 468 * 3, "thumbnail": 3 * THUMBNAIL_SIDE**2}
        self.whiten = nn.ModuleDict({name: nn.Linear(sizes[name], kept) for name, kept in KEPT.items()})
        self.traits = _perceptron(PERSON_FEATURES, RANK)
        self.directions = nn.Parameter(torch.zeros(RANK, RENDERED_BANDS, AXES))
        self.linear_style = nn.Linear(ALL_FEATURES, AXES)
        self.band_styles = _perceptron(ALL_FEATURES, RENDERED_BANDS * AXES)
        self.register_buffer("w_avg", torch.zeros(WIDTH))
        self.register_buffer("axes", torch.zeros(AXES, WIDTH))
        self.register_buffer("identity_row", torch.zeros(RANK, WIDTH))  # where `h` finds the coordinates

    def person(self, identity: Tensor, embedding: Tensor) -> Tensor:
        """From each vector's direction alone: an unusual person must not become a caricature."""
        parts = (identity, self.whiten["embedding"](embedding))
        return torch.cat([F.normalize(part) * part.shape[1] ** 0.5 for part in parts], 1)

    def whitened(self, features: Features) -> Tensor:
        """All features side by side, the person's first. Rare values are held to the known range."""
        rest = [self.whiten["mesh"](features.mesh), self.whiten["thumbnail"](features.thumbnail)]
        return torch.cat([self.person(features.identity, features.embedding), *rest], 1).clamp(-5, 5)

    def coordinates(self, person: Tensor) -> Tensor:
        return F.pad(person, (0, RANK - PERSON_FEATURES)) + self.traits(person)

    def identity(self, person: Tensor) -> Tensor:
        """(B, bands, AXES), as is `style`."""
        return torch.einsum("bk,kga->bga", self.coordinates(person), self.directions) / RANK**0.5

    def style(self, whitened: Tensor) -> Tensor:
        return self.linear_style(whitened)[:, None] + self.band_styles(whitened).view(
            -1, RENDERED_BANDS, AXES
        )

    def code(self, deviations: Tensor) -> Tensor:
        """(B, bands, AXES) -> (B, 18, 512), with the mean in the identity row."""
        return self.w_avg + F.pad(deviations @ self.axes, (0, 0, 0, 1))[:, BANDS]

    def directions_in_w(self) -> Tensor:
        """What each identity coordinate adds to each band, as `IdentityProjection` holds it."""
        return torch.cat([self.directions @ self.axes / RANK**0.5, self.identity_row[:, None]], 1)

    def forward(self, features: Features) -> Tensor:
        whitened = self.whitened(features)
        person = whitened[:, :PERSON_FEATURES]
        w = self.code(self.style(whitened) + self.identity(person))
        w[:, -1] += self.coordinates(person) @ self.identity_row
        return w


def observe(identity: IdentityNetwork, frames: Tensor, meshes: Tensor, embeddings: Tensor) -> Features:
    """For frames (B, 3, 256, 256), and meshes (B, 468, 3) in their pixels."""
    return Features(
        identity(arcface_chips(frames, meshes), embeddings),
        embeddings,
        into_squares(meshes, arcface_squares(meshes)).flatten(1),
        F.adaptive_avg_pool2d(frames, THUMBNAIL_SIDE).flatten(1),
    )


class CompactEncoder(nn.Module):
    def __init__(self, identity: IdentityNetwork, heads: Heads) -> None:
        super().__init__()
        self.identity, self.heads = identity, heads

    def forward(self, frames: Tensor, meshes: Tensor, embeddings: Tensor) -> Tensor:
        """Meshes are in frames of side 1."""
        return self.heads(observe(self.identity, frames, meshes * frames.shape[-1], embeddings))
