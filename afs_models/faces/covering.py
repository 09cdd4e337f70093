"""Tells a face whose nose and mouth are both covered, as by a mask or a scarf.

The limits come from 122 generated and public faces: bare, under shadows, coloured light, blur, grain,
sunglasses and things on the mouth, and under painted masks that were plain, pleated or printed.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points

VIEW_SIDE = 128  # of the aligned frame in which the face is looked at
BLACK = 16  # levels added before taking a logarithm, as below them a camera shows mostly noise
BRIGHTNESS_WEIGHT = 0.15  # against hue: shadows change brightness far more than masks do

# Differences of log colour. Plain and pleated masks stayed under both of the first two; no bare face did.
FAINT_NOSTRILS, FAINT_LIPS = 0.12, 0.065
FOREIGN_COLOUR = 0.15  # bare faces reached 0.14, and the median mask 0.25
PRINT, PRINT_OVER_SKIN = 0.08, 3  # fine contrast. Bare faces passed one or the other, and never both

# Points of the mesh.
UPPER_SKIN = [168, 8, 9, 151, 108, 337, 69, 299]  # the nose's root and the forehead
LOWER_SKIN = [[4, 45, 275], [207, 216, 187], [427, 436, 411]]  # the nose's tip, and each cheek
NOSTRILS = [[60, 75, 166, 20, 99, 240], [290, 305, 392, 250, 328, 460]]
BESIDE_NOSTRILS = [[45, 220, 167], [275, 440, 393]]
PARTING_OF_LIPS = [78, 80, 82, 13, 312, 310, 308, 318, 317, 14, 87, 88]
AROUND_LIPS = [165, 167, 164, 393, 391, 424, 421, 200, 201, 204]

Samples = NDArray[np.float32]  # (468, 3): a value for each colour, at the mesh's points


def is_masked(photo: Pixels, mesh: Points) -> bool:
    square = ffhq_square(mesh)
    logs = np.log(square.view(photo, VIEW_SIDE).astype(np.float32) + BLACK)
    xs, ys = cv2.split(square.from_photo(mesh)[None, :, :2] * np.float32(VIEW_SIDE) - np.float32(0.5))

    def sampled(picture: NDArray[Any], blur: float) -> Samples:
        soft = cv2.GaussianBlur(picture, (0, 0), blur)
        return np.asarray(cv2.remap(soft, xs, ys, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)[0])

    texture = np.abs(logs - cv2.GaussianBlur(logs, (0, 0), 2))
    return (
        _is_featureless(sampled(logs, 0.7))
        or _is_of_foreign_colour(sampled(logs, 1.5))
        or _is_printed(sampled(texture, 2))
    )


def _is_featureless(samples: Samples) -> bool:
    """Neither a nostril nor the parting of the lips stands out."""
    green = samples[:, 1]
    darkest = np.sort(green[NOSTRILS], 1)[:, :3].mean(1)
    nostrils = (np.median(green[BESIDE_NOSTRILS], 1) - darkest).max()
    lips = np.median(np.abs(green[PARTING_OF_LIPS] - np.median(green[AROUND_LIPS])))
    return bool(nostrils < FAINT_NOSTRILS and lips < FAINT_LIPS)


def _is_of_foreign_colour(samples: Samples) -> bool:
    """The nose and both cheeks are each unlike all of the upper face. A beard leaves the nose."""
    differences = np.median(samples[LOWER_SKIN], 1)[:, None] - samples[UPPER_SKIN]
    brightness = differences.mean(2)
    hue = np.linalg.norm(differences - brightness[..., None], axis=2)
    return bool(np.hypot(hue, BRIGHTNESS_WEIGHT * brightness).min() > FOREIGN_COLOUR)


def _is_printed(texture: Samples) -> bool:
    """The nose and both cheeks are each far busier than the forehead."""
    lower, upper = np.median(texture[LOWER_SKIN, 1], 1).min(), np.median(texture[UPPER_SKIN, 1])
    return bool(lower > max(PRINT, PRINT_OVER_SKIN * upper))
