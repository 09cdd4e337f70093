"""Fits the face mesh to a face whose place is roughly known."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from afs_models.faces.litert import LiteModel
from afs_models.geometry.landmarks import mesh_square
from afs_models.geometry.square import Pixels, Points, Square

MESH_INPUT_SIDE = 192
ALIGNED_FACE = Square(0.5 + 0.595j, 0.98)  # where FFHQ's alignment leaves a face, in a frame of side 1


class MeshFitter:
    def __init__(self, model: Path) -> None:
        self.model = LiteModel(model)

    def fit(self, photo: Pixels, square: Square, rounds: int = 2) -> tuple[Points, float]:
        """The mesh in the photo's pixels, and the logit that there is a face at all."""
        for _ in range(rounds):  # each round centres and levels the next one's view
            view: NDArray[np.float32] = square.view(photo, MESH_INPUT_SIDE).astype(np.float32)
            points, presence = self.model(view / 255)
            mesh = square.to_photo(points.reshape(-1, 3) / np.float32(MESH_INPUT_SIDE))
            square = mesh_square(mesh)
        return mesh, presence.item()

    def fit_aligned(self, frame: Pixels) -> tuple[Points, float]:
        side = len(frame)
        return self.fit(frame, Square(ALIGNED_FACE.centre * side, ALIGNED_FACE.axis * side))
