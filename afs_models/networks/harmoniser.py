"""The learned compositor's network: it gives a rendered face the target's light, tone, focus and grain,
and finds what lies in front of the face.

A U-Net only sets the controls of a fixed formula, so it can shade and soften a face but not redraw it.
"""

import itertools
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry.blur import blur
from afs_models.networks.lighting import BLACK, levels, mean_over, pictures_of, relit

WIDTHS = (32, 64, 96, 128, 128)  # at 96, 48, ... 6 px
GRAIN, EDGES = 1.0, 3.0  # Gaussian widths, in pixels of a 256 px frame
EDGE_ROUGHNESS = 1.4  # times the face's mean. Pure noise stays below it, and lashes and nostrils do not
CONTROLS = (1, 3, 1, 1, 1, 1)  # channels of: visibility, gain, saturation, two bands of focus, grain


class Harmonised(NamedTuple):
    picture: Tensor  # (B, 3, H, W): the target with the face in it
    matte: Tensor  # (B, 1, H, W): how much of the face shows
    gain: Tensor  # (B, 1, H, W): by how much the face was brightened
    visibility: Tensor  # (B, 1, H, W): the logit that nothing is in front of the face


class Block(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(channels, channels, 3, padding=1) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(F.silu(self.first(x)))


class UNet(nn.Module):
    """It works at half size, on the four pixels of each 2x2 as channels."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        pairs = list(itertools.pairwise(WIDTHS))
        self.stem = nn.Sequential(nn.Conv2d(inputs, WIDTHS[0], 4, 2, 1), Block(WIDTHS[0]))
        self.downs = nn.ModuleList(nn.Sequential(nn.Conv2d(a, b, 2, 2), Block(b)) for a, b in pairs)
        self.context = nn.Conv2d(WIDTHS[-1], WIDTHS[-1], 1)
        self.ups = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in reversed(pairs))
        self.merges = nn.ModuleList(Block(a) for a, _ in reversed(pairs))
        self.head = nn.Conv2d(WIDTHS[0], 4 * outputs, 3, padding=1)
        for parameter in self.head.parameters():  # at first it is the plain match of soft light
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.stem(x.to(self.head.weight.dtype).contiguous(memory_format=torch.channels_last))]
        for down in self.downs:
            skips.append(down(skips[-1]))
        x = skips.pop()
        x = x + self.context(F.silu(x).mean((2, 3), keepdim=True))  # toning and focus are of the whole face
        for up, merge in zip(self.ups, self.merges, strict=True):
            coarse = up(x)
            x = merge(skips.pop() + F.interpolate(coarse, scale_factor=2.0).to(coarse.dtype))
        return F.pixel_shuffle(self.head(x), 2)


class Harmoniser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(inputs=12, outputs=sum(CONTROLS))

    def forward(self, face: Tensor, target: Tensor, region: Tensor) -> Harmonised:
        """`face` lies on `target`, both (B, 3, 192, 192) in [-1, 1]. Only `region` (B, 1, ...) may change.

        No gradient reaches `face` through the U-Net, or an encoder would learn to steer it.
        """
        face, target = levels(face), levels(target)
        with torch.autocast(face.device.type, enabled=False):
            fine = target - blur(target, GRAIN)
            inputs = _inputs(face.detach(), target, fine, region)
        controls = self.unet(inputs).float().split(CONTROLS, 1)
        with torch.autocast(face.device.type, enabled=False):
            return _blend(face, target, _grain(fine, region), region, *controls)


def _grain(fine: Tensor, region: Tensor) -> Tensor:
    """The target's finest detail, but not at the edges of its features, as those would identify it."""
    roughness = blur(fine.abs().mean(1, keepdim=True), 1.5 * GRAIN)
    return fine / (1 + (roughness / (EDGE_ROUGHNESS * mean_over(roughness, region) + 1e-4)) ** 6)


def _inputs(face: Tensor, target: Tensor, fine: Tensor, region: Tensor) -> Tensor:
    """Both pictures' logarithms about their own mean colour, so that skin of any tone looks alike."""
    logs = torch.cat([face, target], 1).log()
    means = mean_over(logs, region)
    tint = means[:, 3:].expand_as(target) + 1
    limit = 2 * mean_over(fine.abs(), region)
    faint = (30 * fine.clamp(-limit, limit).mean(1, keepdim=True)).tanh()  # too faint to see beside the rest
    return torch.cat([2 * (logs - means), tint, faint, faint.abs(), region], 1)


def _blend(face: Tensor, target: Tensor, grain: Tensor, region: Tensor, *controls: Tensor) -> Harmonised:
    visibility, log_gain, saturation, fine_focus, coarse_focus, graininess = controls
    # Sharpened, since even a faint doubt would let enough of the target through for a recogniser.
    matte = region * (1.5 * visibility + 1).sigmoid()
    soft, softer = blur(face, GRAIN), blur(face, EDGES)
    face = (face + fine_focus * (face - soft) + coarse_focus * (soft - softer)).clamp(min=BLACK / 2)
    lit = relit(face, target, matte.detach(), 1 + saturation) * log_gain.clamp(-3, 3).exp()
    picture = target.lerp(lit + graininess * grain, matte)
    gain = lit.mean(1, keepdim=True) / face.mean(1, keepdim=True)
    return Harmonised(pictures_of(picture), matte, gain, visibility)
