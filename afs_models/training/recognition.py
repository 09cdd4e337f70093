"""The recogniser R of Eq. 9, on aligned frames."""

import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry.square import Square
from afs_models.geometry.tensors import views
from afs_models.networks.dlib_resnet import CHIP, DlibResNet
from afs_models.packs.pack import Pack

USUAL_CHIP = Square(0.5 + 0.602j, 0.705)  # the mean place of dlib's chip in an aligned frame


class DlibOnFrames(nn.Module):
    def __init__(self, network: DlibResNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, frames: Tensor) -> Tensor:
        return F.normalize(
            self.network(views(frames, [USUAL_CHIP] * len(frames), CHIP)) - self.network.centre
        )


def identity_network(pack: Pack) -> nn.Module:
    """Frames (B, 3, 256, 256) -> unit embeddings: ArcFace if the pack has it, and dlib's if not."""
    return pack.arcface() or DlibOnFrames(pack.dlib())
