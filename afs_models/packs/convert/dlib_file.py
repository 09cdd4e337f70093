"""Converts dlib's serialised recogniser to the state of our torch port."""

import io
import math
import re

import torch
from torch import Tensor, nn

from afs_models.networks.dlib_resnet import DlibResNet


def _integer(stream: io.BytesIO) -> int:
    return int.from_bytes(stream.read(stream.read(1)[0] & 0x0F), "little")


def _parameters(data: bytes, layer: bytes) -> list[Tensor]:
    """The parameter block of each layer of one kind. It follows the layer's name in the file."""
    stream, blocks = io.BytesIO(data), []
    for match in re.finditer(re.escape(layer), data):
        stream.seek(match.end())
        if layer == b"fc_2":
            _integer(stream), _integer(stream)  # outputs and inputs
        _version, *shape = (_integer(stream) for _ in range(5))
        blocks.append(torch.frombuffer(bytearray(stream.read(4 * math.prod(shape))), dtype=torch.float32))
    return blocks


def dlib_resnet_state(data: bytes) -> dict[str, Tensor]:
    convs = [(name, m) for name, m in DlibResNet().named_modules() if isinstance(m, nn.Conv2d)]
    state = {"head.weight": _parameters(data, b"fc_2")[0].view(256, 128).T, "centre": torch.zeros(128)}
    layers = zip(convs, _parameters(data, b"con_4"), _parameters(data, b"affine_"), strict=True)
    for (name, conv), values, affine in layers:
        weight, bias = values.split([conv.weight.numel(), conv.out_channels])
        gamma, beta = affine.chunk(2)
        state[f"{name}.weight"] = weight.view_as(conv.weight) * gamma.view(-1, 1, 1, 1)
        state[f"{name}.bias"] = bias * gamma + beta
    return state
