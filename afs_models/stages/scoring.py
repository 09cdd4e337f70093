"""Measures a face in a finished picture. What to do about the scores is the operations' to decide."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from afs_models.faces.mesh import MeshFitter
from afs_models.faces.recognise import Recogniser
from afs_models.geometry.landmarks import BROWS, NOSE, OUTER_LIPS, mesh_square
from afs_models.geometry.square import Pixels, Points, box
from afs_models.latent import Latent
from afs_models.stages.jobs import FaceToRender, Pasting, RenderedFace

CHEEKS = [50, 101, 118, 205, 207, 280, 330, 347, 425, 427]
INNER_FACE = NOSE + CHEEKS + BROWS[::3] + OUTER_LIPS[::3]  # points of the mesh that every swap replaces


@dataclass(frozen=True)
class Scoring:
    recogniser: Recogniser
    fitter: MeshFitter
    space: str

    def framed(self, face: FaceToRender, frame: Pixels, mesh: Points) -> RenderedFace:
        return self._scored(face, frame, mesh, 0, None)

    def pasted(self, face: FaceToRender, picture: Pixels, matte: NDArray[np.uint8]) -> RenderedFace:
        assert face.target, "a face that was pasted has a target"
        mesh = face.target.mesh
        square = mesh_square(mesh)
        refitted, presence = self.fitter.fit(picture, square, rounds=1)
        drift = np.linalg.norm((refitted - mesh)[:, :2], axis=1).mean() / square.side
        x, y = mesh[INNER_FACE, :2].T.astype(int).clip(0, np.array(matte.shape[::-1])[:, None] - 1)
        pasting = Pasting(float(matte[y, x].mean() / 255), presence, float(drift))
        return self._scored(face, picture, mesh, face.target.index, pasting)

    def _scored(
        self, face: FaceToRender, picture: Pixels, mesh: Points, index: int, pasting: Pasting | None
    ) -> RenderedFace:
        [embedding] = self.recogniser.embed(picture, [mesh])
        likeness = None if face.source is None else self.recogniser.likeness(embedding, face.source)
        latent = Latent(face.code, self.space, embedding)
        return RenderedFace(index, box(mesh, picture.shape), likeness, latent, pasting)
