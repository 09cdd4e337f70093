"""Takes the flicker out of a pasted face: where the original only moves, so should the result.

Each face is blended with its last result, carried along the original's optical flow. Where that flow does
not explain the original, as in a blink or behind a hand, the face is left as it is, so nothing lags.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.geometry.square import CORNERS, Pixels, Square, bounds
from afs_models.media.video_frame import ShownFrame
from afs_models.video.drafts import DraftFace
from afs_models.video.people import Person

Maps = NDArray[np.float32]
VIEW_SIDE = 128  # of the face and its surroundings. Finer detail does not flicker visibly, and would blur
# Tuned on generated faces, moved and filmed small and noisy, whose flicker fell from 1.2-1.4 to under 1.0.
MEMORY = 0.17  # seconds, in which the last result's share falls by e
UNEXPLAINED = 5.0  # levels of the original's change that the flow leaves, at which that share falls by e


@dataclass(frozen=True, repr=False)
class _Last:
    number: int
    time: float
    original: Pixels  # grey
    result: Maps


class Steadier:
    def __init__(self) -> None:
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        self._last: dict[Person, _Last] = {}

    def steadied(self, frame: ShownFrame, person: Person, face: DraftFace) -> Maps:
        """The face's change to `frame`, which must not have been changed yet."""
        change = face.change.astype(np.float32)
        if not change.size:
            return change
        rows, columns = bounds(face.square.to_photo(CORNERS), frame.pixels.shape)
        original = _view(
            frame.pixels[rows, columns].astype(np.float32), face.square, (columns.start, rows.start)
        )
        result = original + _view(change, face.square, face.corner)
        grey = np.asarray(cv2.convertScaleAbs(cv2.cvtColor(original, cv2.COLOR_RGB2GRAY)), np.uint8)

        self._last = {who: last for who, last in self._last.items() if last.number >= frame.number - 1}
        if last := self._last.get(person):
            correction = self._correction(last, grey, result, frame.time - last.time)
            result += correction
            # Only where the face was changed, so that all else keeps its very pixels.
            change += _placed(correction, face) * face.change.any(2, keepdims=True)
        self._last[person] = _Last(frame.number, frame.time, grey, result)
        return change

    def _correction(self, last: _Last, original: Pixels, result: Maps, seconds: float) -> Maps:
        flow = self._flow.calc(original, last.original, None)  # type: ignore[call-overload]
        flags = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP
        expected, carried = (
            cv2.remap(picture.astype(np.float32), flow, None, flags, None, cv2.BORDER_REPLICATE)
            for picture in (last.original, last.result)
        )
        unexplained = cv2.GaussianBlur(np.abs(expected - original), (0, 0), 1.5) / UNEXPLAINED
        share = np.exp(-abs(seconds) / MEMORY - np.square(unexplained), dtype=np.float32)
        return np.asarray(share[..., None] * (carried - result), np.float32)


def _view(patch: NDArray[Any], square: Square, corner: tuple[int, int]) -> Maps:
    view = Square(square.centre - complex(*corner), square.axis).view(patch, VIEW_SIDE, cv2.BORDER_CONSTANT)
    return np.asarray(view, np.float32)


def _placed(view: Maps, face: DraftFace) -> Maps:
    """From the view to the pixels of the face's change."""
    corners = face.square.to_photo(CORNERS[:3]) - np.array(face.corner, np.float32)
    matrix = cv2.getAffineTransform(CORNERS[:3] * VIEW_SIDE - 0.5, corners - 0.5)
    return np.asarray(cv2.warpAffine(view, matrix, face.change.shape[1::-1]), np.float32)
