"""The compact pack's encoder: an aligned face and its mesh -> a code in W+.

It learns from generated faces alone, so it reads only cues that mean the same in a photograph:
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

SIZE = 256
PERSON = 76  # the rank of the recogniser's embeddings
CUES = {"embedding": (128, PERSON), "mesh": (1404, 64), "thumbnail": (768, 96), "maps": (2048, 96)}
STYLE_CUES = sum(kept for _, kept in CUES.values()) - PERSON
DRAWN = max(BANDS)  # bands that the generator draws from
AXES = 384  # principal axes of W; the heads answer in standard deviations along them


class CompactEncoder(nn.Module):
    w_avg: Tensor
    axes: Tensor
    directions: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.recogniser = DlibResNet()
        self.whiten = nn.ModuleDict({name: nn.Linear(*sizes) for name, sizes in CUES.items()})
        self.traits = nn.Linear(PERSON, RANK - PERSON)
        self.style_hidden = nn.Linear(STYLE_CUES, 384)
        self.style_out = nn.Linear(STYLE_CUES + 384, DRAWN * AXES)
        self.register_buffer("w_avg", torch.empty(WIDTH))
        self.register_buffer("axes", torch.empty(AXES, WIDTH))
        self.register_buffer("directions", torch.empty(RANK, DRAWN + 1, WIDTH))

    def observe(self, frames: Tensor, meshes: Tensor) -> dict[str, Tensor]:
        """The raw cues, for frames (B, 3, 256, 256) and meshes (B, 468, 3) in frames of side 1."""
        chips = views(frames, [chip_square(mesh) for mesh in meshes.cpu().numpy()], CHIP)
        embeddings, maps = self.recogniser.describe(torch.cat([chips, chips.flip(3)]))
        return {
            "embedding": embeddings.unflatten(0, (2, -1)).mean(0),
            "mesh": meshes.flatten(1),
            "thumbnail": F.avg_pool2d(frames, SIZE // 16).flatten(1),
            "maps": F.avg_pool2d(maps[: len(frames)], 2).flatten(1),
        }

    def whitened(self, raw: dict[str, Tensor]) -> Tensor:
        """All cues side by side, the embedding first. Rare values are held to the known range."""
        return torch.cat([self.whiten[name](raw[name]) for name in CUES], 1).clamp(-4, 4)

    def identity(self, cues: Tensor) -> Tensor:
        """From the embedding's direction alone: an unusual person must not become a caricature."""
        embedding = 7 * F.normalize(cues[:, :PERSON])
        return torch.cat([embedding, F.gelu(self.traits(embedding))], 1)

    def style(self, cues: Tensor, dropout: float = 0) -> Tensor:
        cues = cues[:, PERSON:]
        hidden = F.dropout(F.gelu(self.style_hidden(cues)), dropout)
        return self.style_out(torch.cat([cues, hidden], 1)).view(-1, DRAWN, AXES)

    def code(self, deviations: Tensor) -> Tensor:
        """(B, DRAWN, AXES) -> (B, 18, 512), with the mean in the identity row."""
        return self.w_avg + F.pad(deviations @ self.axes, (0, 0, 0, 1))[:, BANDS]

    def forward(self, frames: Tensor, meshes: Tensor, embeddings: Tensor | None = None) -> Tensor:
        cues = self.whitened(self.observe(frames, meshes))
        return self.code(self.style(cues)) + identity_code(self.identity(cues), self.directions)
