"""What changed in a photo, as a transparent layer."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from afs_models.media.photo import Photo


def layer_of(before: Photo, after: NDArray[np.uint8], matte: NDArray[np.uint8]) -> Photo:
    """Laid over `before`, it gives `after`. Its alpha is the matte, raised where no colour could do that."""
    changed = matte > 0
    under = before.pixels[changed].astype(np.float32)
    change = after[changed] - under
    least = np.abs(change) / np.where(change > 0, 255 - under, under).clip(1)
    opacity = np.maximum(matte[changed], np.ceil(255 * least.max(1)))
    colours, alpha = np.zeros_like(after), np.zeros_like(matte)
    colours[changed] = np.rint(under + change * 255 / opacity[:, None]).clip(0, 255)
    alpha[changed] = opacity
    return replace(before, pixels=colours, alpha=Image.fromarray(alpha))
