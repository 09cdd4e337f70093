"""Converts MediaPipe's face mesh from TensorFlow Lite to the state of our torch port."""

from pathlib import Path

import torch
from ai_edge_litert.interpreter import Interpreter
from torch import Tensor

from afs_models.networks.face_mesh import FaceMesh


def face_mesh_state(path: Path) -> dict[str, Tensor]:
    model = Interpreter(str(path))
    operations = model._get_ops_details()  # LiteRT has no public way to list them
    producer = {op["outputs"][0]: op for op in operations}

    # Walk back from the points, which leaves out the branch that scores presence.
    values: list[Tensor] = []
    node = model.get_output_details()[0]["index"]
    while op := producer.get(node):
        if op["op_name"] == "ADD":
            node = op["inputs"][1]
            continue
        node, *constants = op["inputs"]
        stored = (model.get_tensor(producer[index]["inputs"][0]) for index in constants)
        weight, *bias = (torch.from_numpy(array).float() for array in stored)
        axes = {"CONV_2D": (0, 3, 1, 2), "DEPTHWISE_CONV_2D": (3, 0, 1, 2)}.get(op["op_name"])
        values[:0] = [weight.permute(axes) if axes else weight.flatten(), *bias]
    return dict(zip(FaceMesh().state_dict(), values, strict=True))
