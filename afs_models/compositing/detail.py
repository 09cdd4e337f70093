"""The detail of a large face that is finer than the compositor's network sees. It works on brightness alone."""

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.compositing.matte import Matte

Band = NDArray[np.float32]  # (height, width), in 8-bit levels about 0
EDGE = 2.2  # times the face's median roughness: above this lie lashes and creases, and below it pores
OWN_TEXTURE = 0.3  # the share of the render's skin texture that stays, under the target's


def _edges(band: Band, matte: Matte, reach: int) -> tuple[Matte, float]:
    """1 where the band shows the edges of features and 0 where it shows texture; and its median roughness."""
    roughness = cv2.blur(np.abs(band), (reach, reach))
    on_face = roughness[::4, ::4][matte[::4, ::4] > 0.5]
    usual = float(np.median(on_face)) if on_face.size else 0.0
    strength = np.square(np.square(roughness / np.float32(EDGE * usual + 0.5)))
    return strength / (1 + strength), float(on_face.sum())


def detail_change(rendered: Band, target: Band, matte: Matte, zoom: float) -> Band:
    """What to add to the target so that edges are the render's, and pores and grain still its own.

    `zoom` is the number of these pixels to one of the network's.
    """
    reach = 2 * round(zoom) + 1
    (rendered_edges, rendered_sharpness), (target_edges, target_sharpness) = (
        _edges(band, matte, reach) for band in (rendered, target)
    )
    focus = min(target_sharpness / (rendered_sharpness + 1e-3), 1)  # never sharper than the photo
    added = rendered * np.float32(focus) * (OWN_TEXTURE + (1 - OWN_TEXTURE) * rendered_edges)
    return np.asarray(matte * (added - target * target_edges), np.float32)
