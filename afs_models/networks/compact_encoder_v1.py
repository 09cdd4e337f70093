"""The encoder of compact packs of format 1, which users may have trained: a face -> a code in W+.

It learns from generated faces alone, so it reads only features that mean the same in a photograph:
the mesh, a thumbnail, and what a frozen recogniser sees. The code is a sum of two heads. The
identity head sees the recogniser's embedding, and the style head sees the rest.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry.landmarks import chip_square
from afs_models.geometry.tensors import views
from afs_models.latent import WIDTH
from afs_models.networks.dlib_resnet import CHIP, DlibResNet
from afs_models.networks.identity_projection import BANDS, RANK, identity_code

INPUT_SIDE = 256
PERSON = 76  # the rank of the recogniser's embeddings
FEATURE_SIZES = {"embedding": (128, PERSON), "mesh": (1404, 64), "thumbnail": (768, 96), "maps": (2048, 96)}
STYLE_FEATURES = sum(kept for _, kept in FEATURE_SIZES.values()) - PERSON
DRAWN = max(BANDS)  # bands that the generator draws from
AXES = 384  # principal axes of W; the heads answer in standard deviations along them


class CompactEncoderV1(nn.Module):
    w_avg: Tensor
    axes: Tensor
    directions: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.recogniser = DlibResNet()
        self.whiten = nn.ModuleDict({name: nn.Linear(*sizes) for name, sizes in FEATURE_SIZES.items()})
        self.traits = nn.Linear(PERSON, RANK - PERSON)
        self.style_hidden = nn.Linear(STYLE_FEATURES, 384)
        self.style_out = nn.Linear(STYLE_FEATURES + 384, DRAWN * AXES)
        self.register_buffer("w_avg", torch.empty(WIDTH))
        self.register_buffer("axes", torch.empty(AXES, WIDTH))
        self.register_buffer("directions", torch.empty(RANK, DRAWN + 1, WIDTH))

    def observe(self, frames: Tensor, meshes: Tensor) -> dict[str, Tensor]:
        """The raw features, for frames (B, 3, 256, 256) and meshes (B, 468, 3) in frames of side 1."""
        chips = views(frames, [chip_square(mesh) for mesh in meshes.cpu().numpy()], CHIP)
        embeddings, maps = self.recogniser.describe(torch.cat([chips, chips.flip(3)]))
        return {
            "embedding": embeddings.unflatten(0, (2, -1)).mean(0),
            "mesh": meshes.flatten(1),
            "thumbnail": F.avg_pool2d(frames, INPUT_SIDE // 16).flatten(1),
            "maps": F.avg_pool2d(maps[: len(frames)], 2).flatten(1),
        }

    def whitened(self, raw: dict[str, Tensor]) -> Tensor:
        """All features side by side, the embedding first. Rare values are held to the known range."""
        return torch.cat([self.whiten[name](raw[name]) for name in FEATURE_SIZES], 1).clamp(-4, 4)

    def identity(self, features: Tensor) -> Tensor:
        """From the embedding's direction alone: an unusual person must not become a caricature."""
        embedding = 7 * F.normalize(features[:, :PERSON])
        return torch.cat([embedding, F.gelu(self.traits(embedding))], 1)

    def style(self, features: Tensor) -> Tensor:
        features = features[:, PERSON:]
        hidden = F.gelu(self.style_hidden(features))
        return self.style_out(torch.cat([features, hidden], 1)).view(-1, DRAWN, AXES)

    def code(self, deviations: Tensor) -> Tensor:
        """(B, DRAWN, AXES) -> (B, 18, 512), with the mean in the identity row."""
        return self.w_avg + F.pad(deviations @ self.axes, (0, 0, 0, 1))[:, BANDS]

    def forward(self, frames: Tensor, meshes: Tensor, embeddings: Tensor | None = None) -> Tensor:
        features = self.whitened(self.observe(frames, meshes))
        return self.code(self.style(features)) + identity_code(self.identity(features), self.directions)
