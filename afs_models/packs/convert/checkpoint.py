"""Reads a PyTorch checkpoint without running any code that it holds."""

import argparse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from afs_models.errors import ModelError


def _flat(node: Any, prefix: str = "") -> Iterator[tuple[str, Tensor]]:
    if isinstance(node, Tensor):
        yield prefix, node
    elif isinstance(node, Mapping):
        for key, value in node.items():
            name = str(key).removeprefix("module.")  # as saved from DataParallel
            yield from _flat(value, f"{prefix}/{name}" if prefix else name)


class Checkpoint:
    """Tensors by name. Nested dictionaries are joined with a slash, as in `g_ema/input.input`."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        try:
            with torch.serialization.safe_globals([argparse.Namespace]):  # training options
                self.tensors = dict(_flat(torch.load(path, "cpu", weights_only=True)))
        except Exception as error:  # a pickle can fail in any way at all
            raise ModelError(
                f"{self.name} is damaged, or holds more than tensors and plain values; "
                "AFS never runs code from a checkpoint"
            ) from error

    def __contains__(self, key: str) -> bool:
        return key in self.tensors

    def take(self, key: str, *shape: int) -> Tensor:
        if key not in self.tensors:
            raise ModelError(f"{self.name} lacks the tensor {key}")
        if (found := tuple(self.tensors[key].shape)) != shape:
            raise ModelError(f"{self.name}: the tensor {key} is {found}, and should be {shape}")
        return self.tensors[key].float()

    def norm(self, key: str, channels: int) -> tuple[Tensor, Tensor]:
        """A batch norm as a gain and a bias."""
        parts = ("weight", "bias", "running_mean", "running_var")
        weight, bias, mean, variance = (self.take(f"{key}.{part}", channels) for part in parts)
        gain = weight * torch.rsqrt(variance + 1e-5)
        return gain, bias - mean * gain
