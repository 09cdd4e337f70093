"""StyleGAN2 (Karras et al., 2020) at 1024 px, with its constant gains folded into the weights.

Styles scale the activations and not the weights, so that a batch shares one convolution.
"""

import itertools

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.latent import WIDTH
from afs_models.networks.generator import Generator
from afs_models.networks.window import FRAME, Cropper

CHANNELS = (512, 512, 512, 512, 512, 256, 128, 64, 32)  # at 4, 8, ... 1024 px


def blur_kernel(x: Tensor) -> Tensor:
    """For each channel of `x`. It sums to 4, which makes up for the zeros of an upsampling."""
    taps = x.new_tensor([1, 3, 3, 1]) / 4
    return taps.outer(taps).repeat(x.shape[1], 1, 1, 1)


class StyledConv(nn.Module):
    weight: Tensor
    energy: Tensor
    bias: Tensor
    noise: Tensor

    def __init__(self, inputs: int, outputs: int, size: int, up: bool) -> None:
        super().__init__()
        self.up = up
        self.modulation = nn.Linear(WIDTH, inputs)
        shape = (inputs, outputs) if up else (outputs, inputs)
        self.register_buffer("weight", torch.empty(*shape, 3, 3))
        self.register_buffer("energy", torch.empty(inputs, outputs))  # each kernel's squared norm
        self.register_buffer("bias", torch.empty(outputs, 1, 1))
        self.register_buffer("noise", torch.empty(1, 1, size, size))

    def forward(self, x: Tensor, w: Tensor, cropper: Cropper) -> Tensor:
        with torch.autocast(w.device.type, enabled=False):
            style = self.modulation(w)
            gain = torch.rsqrt((style.square() @ self.energy + 1e-8) / 2)  # demodulation, and sqrt 2
        x = x * style[..., None, None].to(x.dtype)
        if self.up:
            x = F.conv_transpose2d(x, self.weight, stride=2)
            x = F.conv2d(x, blur_kernel(x), padding=1, groups=x.shape[1])
        else:
            x = F.conv2d(x, self.weight, padding=1)
        x = torch.addcmul(self.bias.to(x.dtype), x, gain[..., None, None].to(x.dtype))
        return F.leaky_relu_(x.add_(cropper.part_of(self.noise).to(x.dtype)), 0.2)


class ToRgb(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.modulation = nn.Linear(WIDTH, inputs)
        self.colour = nn.Linear(inputs, 3)

    def forward(self, x: Tensor, w: Tensor) -> Tensor:
        weight = self.modulation(w)[..., None] * self.colour.weight.T  # (B, inputs, 3)
        pixels = x.flatten(2).mT @ weight + self.colour.bias
        return pixels.mT.unflatten(2, x.shape[2:])


class StyleGan2(Generator):
    BLOCKS, MARGIN = len(CHANNELS) - 1, 3
    constant: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("constant", torch.empty(1, 512, 4, 4))
        self.first = StyledConv(512, 512, 4, up=False)
        self.convs = nn.ModuleList()
        for i, (inputs, outputs) in enumerate(itertools.pairwise(CHANNELS)):
            self.convs.append(StyledConv(inputs, outputs, 8 << i, up=True))
            self.convs.append(StyledConv(outputs, outputs, 8 << i, up=False))
        self.rgbs = nn.ModuleList(ToRgb(channels) for channels in CHANNELS)

    def start(self, w: Tensor) -> list[Tensor]:
        x = self.first(self.constant, w[:, 0], Cropper(FRAME, 0))
        return [x, self.rgbs[0](x, w[:, 1]).float()]

    def block(self, i: int, maps: list[Tensor], w: Tensor, cropper: Cropper) -> list[Tensor]:
        x, rgb = maps
        hidden = self.convs[2 * i](x, w[:, 2 * i + 1], cropper)
        x = self.convs[2 * i + 1](hidden, w[:, 2 * i + 2], cropper)
        with torch.autocast(w.device.type, enabled=False):
            rgb = F.conv_transpose2d(rgb, blur_kernel(rgb), stride=2, padding=1, groups=3)
        return [hidden, x, rgb + self.rgbs[i + 1](x, w[:, 2 * i + 3])]

    def picture(self, maps: list[Tensor], w: Tensor) -> Tensor:
        return maps[1]
