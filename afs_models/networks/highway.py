"""The paper's style extractor h (section 3.4): a highway network for each row, run as one."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import ROWS, WIDTH

HIDDEN = 256


class RowLinear(nn.Module):
    """18 linear layers, on (18, B, inputs)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(ROWS, outputs, inputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(ROWS, outputs).uniform_(-bound, bound))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias[:, None], x, self.weight.mT)


class HighwayLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.nonlinear, self.linear, self.gate = (RowLinear(HIDDEN, HIDDEN) for _ in range(3))
        self.norm = nn.BatchNorm1d(ROWS * HIDDEN)

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.nonlinear(x).transpose(0, 1).flatten(1))
        y = F.leaky_relu(y, 0.2).view(-1, ROWS, HIDDEN).transpose(0, 1)
        return self.linear(x).lerp(y, self.gate(x).sigmoid())


class Highway(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow, self.widen = RowLinear(WIDTH, HIDDEN), RowLinear(HIDDEN, WIDTH)
        self.layers = nn.Sequential(HighwayLayer(), HighwayLayer())

    def forward(self, w: Tensor) -> Tensor:
        return self.widen(self.layers(self.narrow(w.transpose(0, 1)))).transpose(0, 1)
