"""Reads NudeNet's ONNX file as the state of our torch port."""

from pathlib import Path

import onnx
import torch
from google.protobuf.message import DecodeError
from torch import Tensor

from afs_models.errors import ModelError
from afs_models.networks.yolo import Yolo

BOXES = ("model.22.cv2", "model.22.dfl")  # the layers that the port leaves out


def nudenet_state(path: Path) -> dict[str, Tensor]:
    try:
        stored = [x for x in onnx.load(path).graph.initializer if x.name.startswith("model.")]
    except (OSError, DecodeError):
        stored = []
    # The file lists them as they run, which interleaves the heads with the last layers.
    kept = sorted((x for x in stored if not x.name.startswith(BOXES)), key=lambda x: int(x.name.split(".")[1]))
    with torch.device("meta"):
        names = Yolo().state_dict()
    if len(kept) != len(names):
        raise ModelError(f"the nudity screen cannot load, so nothing is swapped; delete {path.parent} and retry")
    return {name: torch.tensor(onnx.numpy_helper.to_array(x)) for name, x in zip(names, kept, strict=True)}
