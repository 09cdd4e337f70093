"""A face recogniser that is a chain of convolutions with batch norms folded in, such as MobileFaceNet."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry.crops import ARCFACE_SIDE


class Layer(TypedDict):
    stride: int
    then: Literal["prelu", "relu", "relu6", ""] | None
    skip: bool  # ends a residual block of three layers


def _activation(layer: Layer, slopes: Tensor | None) -> nn.Module:
    if slopes is None:
        return {"relu": nn.ReLU, "relu6": nn.ReLU6}[layer["then"]]() if layer["then"] else nn.Identity()
    prelu = nn.PReLU(len(slopes))
    prelu.load_state_dict({"weight": slopes})
    return prelu


class ConvChain(nn.Module):
    """`width` is that of the middle part of ArcFace's crop that it reads."""

    def __init__(self, layers: Sequence[Layer], tensors: Mapping[str, Tensor], width: int) -> None:
        super().__init__()
        self.skips, self.margin = [layer["skip"] for layer in layers], (ARCFACE_SIDE - width) // 2
        self.mean, self.std = (nn.Buffer(tensors[name].float().view(3, 1, 1)) for name in ("mean", "std"))
        self.layers, channels = nn.ModuleList(), 3
        for n, layer in enumerate(layers):
            outputs, each, tall, wide = tensors[f"{n}.weight"].shape
            conv = nn.Conv2d(
                channels, outputs, (tall, wide), layer["stride"], int(tall == 3), groups=channels // each
            )
            conv.load_state_dict({name: tensors[f"{n}.{name}"] for name in ("weight", "bias")})
            self.layers.append(nn.Sequential(conv, _activation(layer, tensors.get(f"{n}.slope"))))
            channels = outputs

    def forward(self, chips: Tensor) -> Tensor:
        """ArcFace's crops (B, 3, 112, 112) in [-1, 1] -> unit embeddings."""
        levels = (chips[..., self.margin : ARCFACE_SIDE - self.margin] + 1) * 127.5
        maps = [((levels - self.mean) / self.std).contiguous(memory_format=torch.channels_last)]
        for layer, skip in zip(self.layers, self.skips, strict=True):
            x = layer(maps[-1])
            maps = [*maps[-2:], x + maps[-3] if skip else x]
        return F.normalize(maps[-1].flatten(1).float())
