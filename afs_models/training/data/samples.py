"""A fixed set of generated faces, and which of them serve as what."""

from collections import defaultdict

import torch
from torch import Tensor

from afs_models.latent import WIDTH
from afs_models.training.data.attributes import attributes
from afs_models.training.data.generated import TRUNCATION, GeneratedFaces, yaw

Columns = dict[str, Tensor]  # "w", "frame" (8-bit), "mesh" and the attributes, one row a face
# Shares of the faces, from the top of each score, read off sheets of 700 sorted faces.
MAY_WEAR = {"glasses": 0.28, "beard": 0.08, "fringe": 0.15}
SURELY_WEAR = {"beard": 0.035, "fringe": 0.08}
FURTHEST_YAW = 46  # degrees, for a target; beyond it the generator's faces break up
DARK_SHARE, DARK_BOOST = 0.12, 3  # FFHQ is mostly pale, so the darkest faces are drawn more often


def batch_size(device: torch.device) -> int:
    """For work with no gradients: enough to fill a GPU, or little enough for a CPU's cache."""
    return 250 if device.type == "cuda" else 4


@torch.no_grad()
def draw_columns(faces: GeneratedFaces, count: int) -> Columns:
    parts = defaultdict(list)
    codes = faces.turned(faces.generator.sample(torch.randn(count, WIDTH, device=faces.device), TRUNCATION))
    for w in codes.split(batch_size(faces.device)):
        frames = faces.render(w)
        meshes = faces.fit(frames)
        drawn = {"w": w[:, 0], "frame": ((frames + 1) * 127.5).round().byte(), "mesh": meshes}
        for name, values in (drawn | attributes(frames, meshes)).items():
            parts[name].append(values)
    return {name: torch.cat(values).contiguous() for name, values in parts.items()}


def _top(scores: Tensor, share: float) -> Tensor:
    return scores >= scores.quantile(1 - share)


class Samples:
    """Targets are bare faces, so that all that covers one is an alteration of ours, with a known mask."""

    def __init__(self, columns: Columns) -> None:
        self.w, self.meshes, self._frames = columns["w"], columns["mesh"], columns["frame"]
        anyone = 1 + (DARK_BOOST - 1.0) * _top(-columns["lightness"], DARK_SHARE)
        wearing = torch.stack([_top(columns[name], share) for name, share in MAY_WEAR.items()]).any(0)
        self._chances = {
            "anyone": anyone,
            "bare": anyone * ~wearing * (yaw(self.meshes).abs() < FURTHEST_YAW),
        }
        self._chances |= {name: _top(columns[name], share).float() for name, share in SURELY_WEAR.items()}

    def __len__(self) -> int:
        return len(self.w)

    def draw(self, kind: str, count: int) -> Tensor:
        """Rows of faces that are `anyone`, `bare`, or have a `beard` or a `fringe`."""
        return torch.multinomial(self._chances[kind], count, replacement=True)

    def rows(self, kind: str) -> Tensor:
        return self._chances[kind].nonzero()[:, 0]

    def frames(self, rows: Tensor) -> Tensor:
        return self._frames[rows] / 127.5 - 1
