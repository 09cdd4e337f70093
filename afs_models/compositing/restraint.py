"""Takes part of a finished swap back, by the caller's strength, mask and regions to keep. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from afs_models.compositing.canvas import Canvas
from afs_models.compositing.matte import Matte, filled
from afs_models.geometry.landmarks import BROWS, FOREHEAD, LEFT_EYE, NOSE, OUTER_LIPS, RIGHT_EYE, mesh_square
from afs_models.geometry.square import Pixels, Points
from afs_models.media.mask import read_mask
from afs_models.methods import Region

NOSE_WINGS = [64, 129, 294, 358]
PARTS: dict[Region, list[list[int]]] = {  # points of the mesh, around which each part lies
    "mouth": [OUTER_LIPS],
    "eyes": [LEFT_EYE, RIGHT_EYE],
    "brows": [BROWS[:10], BROWS[10:]],
    "nose": [NOSE + NOSE_WINGS],
    "forehead": [FOREHEAD],
}
# In sides of the mesh's square. The margin takes in lashes, and lips that the swap drew fuller.
MARGIN, FEATHER = 0.02, 0.035


@dataclass(frozen=True)
class Restraint:
    strength: float = 1
    mask: bytes = field(default=b"", repr=False)  # an image file
    keep_regions: Sequence[Region] = ()

    def __bool__(self) -> bool:
        return self.strength < 1 or bool(self.mask or self.keep_regions)

    def apply(self, canvas: Canvas, photo: Pixels, meshes: Sequence[Points]) -> None:
        left, top, width, height = cv2.boundingRect(canvas.matte)
        changed = np.s_[top : top + height, left : left + width]
        share = np.full((height, width), self.strength, np.float32)
        if self.mask:
            share *= read_mask(self.mask, photo.shape)[changed] / np.float32(255)
        if not share.size:
            return
        for mesh in meshes if self.keep_regions else ():
            share *= self._clear_of_regions(mesh[:, :2] - np.array([left, top], np.float32), share.shape)
        canvas.pixels[changed] = cv2.blendLinear(canvas.pixels[changed], photo[changed], share, 1 - share)
        canvas.matte[changed] = np.ceil(canvas.matte[changed] * share)

    def _clear_of_regions(self, mesh: Points, shape: tuple[int, ...]) -> Matte:
        hulls = [cv2.convexHull(mesh[part]) for region in self.keep_regions for part in PARTS[region]]
        outside = 255 - filled([np.reshape(hull, (-1, 2)) for hull in hulls], shape)
        distance = cv2.distanceTransform(outside, cv2.DIST_L2, 5) / np.float32(mesh_square(mesh).side)
        return np.asarray(np.clip((distance - MARGIN) / FEATHER, 0, 1), np.float32)
