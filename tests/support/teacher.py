"""A recogniser's file with seeded, random weights. It shows that training can follow a teacher, and no more."""

import json

import safetensors.torch
import torch

SHAPES = [(16, 3, 3, 3), (32, 16, 3, 3), (32, 1, 3, 3), (16, 32, 1, 1), (16, 16, 3, 3), (128, 16, 14, 14)]
STRIDES = [2, 2, 1, 1, 2, 1]


def write_teacher(path):
    seeded = torch.Generator().manual_seed(0)
    tensors = {
        "mean": torch.full((3,), 127.5),
        "std": torch.full((3,), 64.0),
        "1.slope": torch.full((32,), 0.2),
    }
    for n, shape in enumerate(SHAPES):
        weight = torch.randn(shape, generator=seeded)
        tensors |= {f"{n}.weight": weight / weight[0].numel() ** 0.5, f"{n}.bias": torch.zeros(len(weight))}
    activations = ["relu", "prelu", "relu6", None, None, None]
    layers = [
        {"stride": s, "then": then, "skip": False} for s, then in zip(STRIDES, activations, strict=True)
    ]
    safetensors.torch.save_file(tensors, path, {"layers": json.dumps(layers), "width": "112"})
    return path
