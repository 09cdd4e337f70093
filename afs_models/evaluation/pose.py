"""Which way a head is turned: yaw, pitch and roll in degrees."""

from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
import torchvision
from numpy.typing import NDArray
from torch import Tensor, nn

from afs_models.evaluation.imagenet import standardised
from afs_models.geometry.square import Points
from afs_models.packs.convert.checkpoint import Checkpoint

BINS = 66  # of three degrees each, from -99


def from_mesh(mesh: Points) -> NDArray[np.float64]:
    across, down = mesh[454] - mesh[234], mesh[152] - mesh[10]
    slopes = [(across[2], np.hypot(*across[:2])), (down[2], np.hypot(*down[:2])), (across[1], across[0])]
    return np.degrees([np.arctan2(*slope) for slope in slopes])


class Hopenet(nn.Module):
    """Ruiz et al., 2018: a ResNet-50 that sorts each angle into bins."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.resnet, checkpoint = torchvision.models.resnet50(), Checkpoint(path)
        self.resnet.fc = nn.Linear(2048, 3 * BINS)
        state = {}
        for key, empty in self.resnet.state_dict().items():
            if key.startswith("fc."):
                heads = (key.replace("fc", f"fc_{angle}") for angle in ("yaw", "pitch", "roll"))
                state[key] = torch.cat([checkpoint.take(head, BINS, *empty.shape[1:]) for head in heads])
            else:
                state[key] = checkpoint.take(key, *empty.shape) if empty.is_floating_point() else empty
        self.resnet.load_state_dict(state)
        self.eval().requires_grad_(False)

    def forward(self, frames: Tensor) -> Tensor:
        chances = (
            self.resnet(standardised(F.interpolate(frames, 224, mode="bilinear")))
            .view(-1, 3, BINS)
            .softmax(2)
        )
        return chances @ (3.0 * torch.arange(BINS) - 99)
