"""Says who a face looks like."""

from collections.abc import Sequence

import numpy as np
import torch

from afs_models.geometry.landmarks import chip_square
from afs_models.geometry.square import Pixels, Points
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import Embedding
from afs_models.networks.dlib_resnet import CHIP, DlibResNet


class Recogniser:
    def __init__(self, network: DlibResNet) -> None:
        self.network = network
        self.centre = network.centre.cpu().numpy()

    @torch.inference_mode()
    def embed(self, photo: Pixels, meshes: Sequence[Points]) -> list[Embedding]:
        chips = [chip_square(mesh).view(photo, CHIP) for mesh in meshes]
        return list(self.network(to_tensor(chips, self.network.centre.device)).cpu().numpy()) if chips else []

    def likeness(self, a: Embedding, b: Embedding) -> float:
        """The cosine about the mean face: near 0 for strangers, and 1 for the same picture."""
        a, b = a - self.centre, b - self.centre
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-12))
