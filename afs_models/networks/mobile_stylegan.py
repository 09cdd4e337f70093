"""MobileStyleGAN (Belousov, 2021): depthwise convolutions on Haar wavelet coefficients."""

import itertools
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import WIDTH
from afs_models.networks.generator import Generator
from afs_models.networks.window import Cropper

CHANNELS = (512, 512, 512, 512, 512, 256, 128, 64)  # at 4, 8, ... 512 px
HAAR = ((1, 1, 1, 1), (1, 1, -1, -1), (1, -1, 1, -1), (1, -1, -1, 1))  # pixel of a 2x2 by band


def inverse_haar(x: Tensor) -> Tensor:
    """(B, 4C, H, W) with the four bands one after another -> (B, C, 2H, 2W), channels last."""
    bands = x.permute(0, 2, 3, 1).reshape(-1, 4, x.shape[1] // 4)
    return _spread((x.new_tensor(HAAR) / 2).expand(len(bands), 4, 4).bmm(bands), x.shape)


def _spread(pixels: Tensor, shape: torch.Size) -> Tensor:
    """Lays out the four `pixels` that each place of a map of `shape` has become."""
    batch, _, height, width = shape
    rows = pixels.view(batch, height, width, 2, -1).transpose(2, 3)
    return rows.reshape(batch, 2 * height, 2 * width, -1).permute(0, 3, 1, 2)


class Modulation(nn.Linear):
    def __init__(self, channels: int) -> None:
        super().__init__(WIDTH, channels)

    def scale(self, x: Tensor, w: Tensor) -> Tensor:
        return x * self(w)[..., None, None]


class StyledConv(nn.Module):
    """Modulate, convolve, add noise, activate. Demodulation is a constant within the weights."""

    noise: Tensor

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.modulation = Modulation(inputs)
        self.depthwise = nn.Conv2d(inputs, inputs, 3, padding=1, groups=inputs, bias=False)
        self.pointwise = nn.Conv2d(inputs, outputs, 1)
        self.register_buffer("noise", torch.empty(1, 1, size, size))

    def forward(self, x: Tensor, w: Tensor, cropper: Cropper) -> Tensor:
        return self.convolved(self.modulation.scale(x, w), cropper)

    def convolved(self, x: Tensor, cropper: Cropper) -> Tensor:
        x = self.pointwise(self.depthwise(x))
        return F.leaky_relu_(x.add_(cropper.part_of(self.noise).to(x.dtype)), 0.2)


class ToRgb(nn.Module):
    """A modulated 1x1 convolution to the bands of red, green and blue, and their inverse Haar transform."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.empty(12, inputs, 1, 1)), nn.Parameter(torch.empty(12))

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        """All three steps are linear, so one small matrix does them in one pass over the largest map."""
        haar = torch.kron(self.bias.new_tensor(HAAR) / 2, torch.eye(3, device=x.device))
        matrices = style[..., None] * (haar @ self.weight.flatten(1)).T
        return _spread(torch.baddbmm(self.bias @ haar.T, x.flatten(2).mT, matrices), x.shape)


class MobileStyleGan(Generator):
    """Reads rows 0 to 15 of a code; the last two rows do not change the picture."""

    BLOCKS, MARGIN = len(CHANNELS) - 1, 2
    constant: Tensor
    noise: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("constant", torch.empty(1, 512, 4, 4))
        self.register_buffer("noise", torch.empty(1, 1, 4, 4))
        self.first_modulation = Modulation(512)
        self.first = nn.Conv2d(512, 512, 3, padding=1)
        self.ups = nn.ModuleList(Modulation(channels) for channels in CHANNELS[:-1])
        self.convs = nn.ModuleList()
        for i, (inputs, outputs) in enumerate(itertools.pairwise(CHANNELS)):
            self.convs.append(StyledConv(inputs // 4, outputs, 8 << i))
            self.convs.append(StyledConv(outputs, outputs, 8 << i))
        self.last_modulation = Modulation(CHANNELS[-1])
        self.last = ToRgb(CHANNELS[-1])

    def start(self, w: Tensor) -> list[Tensor]:
        x = self.first(self.first_modulation.scale(self.constant, w[:, 0]))
        return [F.leaky_relu(x + self.noise, 0.2)]

    def block(self, i: int, maps: list[Tensor], w: Tensor, cropper: Cropper) -> list[Tensor]:
        first = cast(StyledConv, self.convs[2 * i])
        hidden = first.convolved(inverse_haar(maps[0] * self._gains(i, w)), cropper)
        return [hidden, self.convs[2 * i + 1](hidden, w[:, 2 * i + 2], cropper)]

    def _gains(self, i: int, w: Tensor) -> Tensor:
        """Block `i`'s first two modulations as one, since the second passes through the Haar transform."""
        row, first = w[:, 2 * i + 1], cast(StyledConv, self.convs[2 * i])
        return (self.ups[i](row) * first.modulation(row).repeat(1, 4))[..., None, None]

    def modulated(self, i: int, features: Tensor, w: Tensor) -> Tensor:
        """Block `i`'s input under its first two modulations, rescaled to about its own size."""
        gains = F.normalize(self._gains(i, w)) * features.shape[1] ** 0.5
        return features * gains.to(features.dtype)

    def picture(self, maps: list[Tensor], w: Tensor) -> Tensor:
        return self.last(maps[0], self.last_modulation(w[:, 15]))
