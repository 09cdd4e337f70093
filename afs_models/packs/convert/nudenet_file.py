"""Reads NudeNet's ONNX file into our torch port.

The file is a protocol buffer. The package `onnx` would name its fields, but takes most of a second to import.
"""

from pathlib import Path
from typing import Any

import torch
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from torch import Tensor

from afs_models.errors import ModelError
from afs_models.networks.yolo import Yolo
from afs_models.packs.state import empty_network, with_state

GRAPH, WEIGHTS, NAME, VALUES = 7, 5, 8, 9  # fields of ONNX's model, of its graph, and two of a tensor
BOXES = (b"model.22.cv2", b"model.22.dfl")  # the layers that the port leaves out


def _fields(message: bytes, number: int) -> list[bytes]:
    fields: Any = UnknownFieldSet(Empty.FromString(message))
    return [field.data for field in fields if field.field_number == number]


def _weights(model: bytes) -> list[Tensor]:
    """By their layers' numbers. The file lists them as they run, with the heads among the last layers."""
    [graph] = _fields(model, GRAPH)
    stored = {_fields(tensor, NAME)[0]: tensor for tensor in _fields(graph, WEIGHTS)}
    names = [name for name in stored if name.startswith(b"model.") and not name.startswith(BOXES)]
    names.sort(key=lambda name: int(name.split(b".")[1]))
    return [
        torch.frombuffer(bytearray(_fields(stored[name], VALUES)[0]), dtype=torch.float32) for name in names
    ]


def read_nudenet(path: Path) -> Yolo:
    network = empty_network(Yolo)
    try:
        layers = zip(network.state_dict().items(), _weights(path.read_bytes()), strict=True)
        return with_state(lambda: network, {name: x.view(empty.shape) for (name, empty), x in layers})
    except (OSError, DecodeError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"the nudity screen cannot load, so nothing is swapped; delete {path.parent} and retry"
        ) from error
