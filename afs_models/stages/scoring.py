"""Measures a face in a finished picture. What to do about the scores is the operations' to decide."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.faces.mesh import MeshFitter
from afs_models.faces.recognise import Recogniser
from afs_models.faces.resemblance import resemblance
from afs_models.geometry.landmarks import BROWS, NOSE, OUTER_LIPS, OVAL, mesh_square
from afs_models.geometry.square import Pixels, Points, box
from afs_models.latent import Latent
from afs_models.packs.pack import Pack
from afs_models.stages.jobs import FaceToRender, Pasting, RenderedFace

CHEEKS = [50, 101, 118, 205, 207, 280, 330, 347, 425, 427]
INNER_FACE = NOSE + CHEEKS + BROWS[::3] + OUTER_LIPS[::3]  # points of the mesh that every swap replaces
RIM = 0.04  # of the side of the mesh's square: the band inside the outline where a matte fades


@dataclass(frozen=True)
class Scoring:
    pack: Pack  # whose identity network is loaded by the first disguise
    recogniser: Recogniser
    fitter: MeshFitter

    def framed(self, face: FaceToRender, frame: Pixels, mesh: Points) -> RenderedFace:
        return self._scored(face, frame, mesh, 0, None)

    def pasted(self, face: FaceToRender, picture: Pixels, matte: NDArray[np.uint8]) -> RenderedFace:
        assert face.target, "a face that was pasted has a target"
        mesh = face.target.mesh
        square = mesh_square(mesh)
        refitted, presence = self.fitter.fit(picture, square, rounds=1)
        drift = np.linalg.norm((refitted - mesh)[:, :2], axis=1).mean() / square.side
        pasting = Pasting(_replaced(mesh, matte, RIM * square.side), presence, float(drift))
        return self._scored(face, picture, mesh, face.target.index, pasting)

    def disguised(
        self, face: FaceToRender, picture: Pixels, matte: NDArray[np.uint8], original: Pixels
    ) -> RenderedFace:
        """As `pasted`, and also how much it still looks as it did in the `original`."""
        scored = self.pasted(face, picture, matte)
        assert face.target and scored.pasting and scored.latent.embedding is not None
        embeddings = face.target.person, scored.latent.embedding
        left = resemblance(self.pack.identity, (original, picture), embeddings, face.target.mesh)
        return replace(scored, pasting=replace(scored.pasting, resemblance=left))

    def _scored(
        self, face: FaceToRender, picture: Pixels, mesh: Points, index: int, pasting: Pasting | None
    ) -> RenderedFace:
        [embedding] = self.recogniser.embed(picture, [mesh])
        likeness = None if face.source is None else self.recogniser.likeness(embedding, face.source)
        latent = Latent(face.code, self.pack.manifest.space, embedding)
        return RenderedFace(index, box(mesh, picture.shape), likeness, latent, pasting)


def _replaced(mesh: Points, matte: NDArray[np.uint8], rim: float) -> float:
    """The matte's mean over the inner face, without what a turn brings to the rim or the photo cuts off."""
    outline, (height, width) = mesh[OVAL, :2].copy(), matte.shape
    levels = [
        matte[int(y), int(x)]
        for x, y in mesh[INNER_FACE, :2].tolist()
        if 0 <= x < width and 0 <= y < height and cv2.pointPolygonTest(outline, (x, y), True) > rim
    ]
    return float(np.mean(levels)) / 255 if levels else 0
