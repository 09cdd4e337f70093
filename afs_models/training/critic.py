"""Scores swapped frames, with gradients: whom they look like, and where their landmarks lie."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry import landmarks
from afs_models.geometry.square import Points
from afs_models.geometry.tensors import views
from afs_models.networks import face_mesh
from afs_models.networks.compact_encoder import PERSON
from afs_models.networks.dlib_resnet import CHIP, DlibResNet
from afs_models.training.regression import principal_axes
from afs_models.training.samples import relit

GAPS = ([13, 82, 312, 61, 159, 386], [14, 87, 317, 291, 145, 374])  # across the mouth and the eyes
EXPRESSIVE = landmarks.LEFT_EYE + landmarks.RIGHT_EYE + landmarks.INNER_LIPS


class Critic(nn.Module):
    """`people` are the embeddings of the faces trained on. Meshes are in frames of side 1."""

    def __init__(self, recogniser: DlibResNet, mesher: face_mesh.FaceMesh, people: Tensor) -> None:
        super().__init__()
        self.recogniser, self.mesher = recogniser, mesher
        # Likeness is judged half-way to white: the widest axes (sex, age) do not tell people apart.
        self.centre, self.axes, spread = principal_axes(people, PERSON)
        self.metric = self.axes.T / (spread + spread.median()).sqrt()
        # Chances that favour faces with few look-alikes, as FFHQ is mostly young and pale.
        distances = torch.cdist(people, people[:2000]).sort().values[:, :40].mean(1)
        self.chances = (distances / distances.median()).pow(6).clamp(max=3)

    def draw(self, count: int) -> Tensor:
        """Rows of `people`."""
        return torch.multinomial(self.chances, count, replacement=True)

    def whitened(self, embeddings: Tensor) -> Tensor:
        return (embeddings - self.centre) @ self.metric

    def identity(self, swaps: Tensor, meshes: Tensor, sources: Tensor, targets: Tensor) -> dict[str, Tensor]:
        """Through jittered, relit, mirrored chips, to leave no blind spot to fit."""
        shaken = (meshes + 0.004 * torch.randn_like(meshes)).cpu().numpy()
        chips = relit(views(swaps, [landmarks.chip_square(mesh) for mesh in shaken], CHIP))
        seen = self.recogniser(chips.flip(3) if torch.rand(()) < 0.5 else chips)
        result, source, target = (F.normalize(self.whitened(x)) for x in (seen, sources, targets))
        beyond_chance = (result * target).sum(1) - (source * target).sum(1).clamp(min=0)
        return {
            "identity": 1 - (result * source).sum(1).mean(),
            "leakage": beyond_chance.relu().mean(),
        }  # Eq. 9

    def geometry(self, swaps: Tensor, meshes: Tensor) -> tuple[list[Points], dict[str, Tensor]]:
        """The mesh of each swap, and how far they are from `meshes`."""
        wanted = meshes.cpu().numpy()
        squares = [landmarks.mesh_square(mesh) for mesh in wanted]
        found = self.mesher(views(swaps, squares, face_mesh.SIZE))
        places = [square.from_photo(mesh) for square, mesh in zip(squares, wanted, strict=True)]
        offsets = (found - found.new_tensor(np.array(places)))[..., :2]
        error, gaps = offsets.norm(dim=2), offsets[:, GAPS[0]] - offsets[:, GAPS[1]]
        drawn = [
            square.to_photo(mesh) for square, mesh in zip(squares, found.detach().cpu().numpy(), strict=True)
        ]
        return drawn, {
            "expression": gaps.norm(dim=2).mean(),
            "landmarks": (error.mean() + error[:, EXPRESSIVE].mean()) / 2,
        }
