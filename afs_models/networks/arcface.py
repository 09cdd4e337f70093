"""ArcFace (Deng et al., 2019), the paper's recogniser R."""

import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.networks.ir_se50 import IrSe50


class ArcFace(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = IrSe50()
        self.head = nn.Linear(512 * 7 * 7, 512)

    def forward(self, frames: Tensor) -> Tensor:
        """Aligned frames (B, 3, 256, 256) -> unit embeddings (B, 512)."""
        chips = F.adaptive_avg_pool2d(frames[..., 35:223, 32:220], 112)
        return F.normalize(self.head(self.backbone(chips)[-1].flatten(1)))
