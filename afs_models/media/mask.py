"""A caller's mask, which says where a photo may change."""

import numpy as np
from numpy.typing import NDArray

from afs_models.errors import InvalidInputError, naming
from afs_models.media.photo import Photo, pixel_count


def read_mask(data: bytes, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """From 0 (keep) to 255, for a photo of `shape`. It is the file's alpha, or if that is opaque its grey."""
    height, width = shape[:2]
    wrong_size = InvalidInputError(f"it must have the size of the upright target, {width} x {height}")
    with naming("the mask"):
        if pixel_count(data) > height * width:  # and so it is not worth the memory
            raise wrong_size
        mask = Photo.decode(data)
        if mask.pixels.shape[:2] != (height, width):
            raise wrong_size
    return np.asarray(mask.alpha if mask.is_transparent else mask.image().convert("L"))
