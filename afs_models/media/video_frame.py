"""A video's frame as it is shown, and changes to that picture carried back into its own samples."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Maps = NDArray[np.float32]  # (height, width) or (height, width, channels)
Corner = tuple[int, int]  # x and y
# Red's and blue's shares of luma, by FFmpeg's number for the matrix. Any other is BT.601's.
LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
BT601 = (0.299, 0.114)
FULL_RANGE = 2  # FFmpeg's number for it
BLOCK = 4  # pixels, which is a whole number of samples in any plane


def is_planar(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith("yuv") and frame.format.is_planar


class ShownFrame:
    """Places are in the shown picture, which is upright and has square pixels."""

    def __init__(self, frame: av.VideoFrame, number: int, pixel_aspect: float = 1) -> None:
        self.number, self.time, self.rotation = number, frame.time, frame.rotation
        self.frame = frame if is_planar(frame) else frame.reformat(format="rgba")
        self.original = None if is_planar(frame) else self.frame.to_ndarray().copy()  # for a GIF's palette
        self._quarters, self._width = round(frame.rotation / 90) % 4, round(frame.width * pixel_aspect)

    @cached_property
    def pixels(self) -> Pixels:
        """In RGB."""
        stored: NDArray[Any] = self.frame.to_ndarray(format="rgb24", src_color_range=self.frame.color_range)
        if self._width != self.frame.width:
            stored = cv2.resize(stored, (self._width, self.frame.height))
        return np.ascontiguousarray(np.rot90(stored, self._quarters), np.uint8)

    def forget_pixels(self) -> None:
        self.__dict__.pop("pixels", None)

    def add(self, change: NDArray[Any], corner: Corner) -> None:
        """Only the change of RGB is converted, so every other sample keeps its exact value and its depth."""
        if change.size:
            stored, corner = self._as_stored(change, corner)
            for samples, steps, _ in self._channels(stored, corner):
                self._store(samples, samples + steps)

    def cover(self, pixels: Pixels, where: NDArray[np.bool_], corner: Corner) -> None:
        """Replaces the samples. To add the difference would leave what RGB cannot hold of the picture below."""
        if where.any():
            stored, corner = self._as_stored(np.dstack([pixels * where[..., None], where]), corner)
            for samples, steps, black in self._channels(stored[..., :3], corner):
                share = _shrunk(stored[..., 3], samples.shape)
                self._store(samples, samples + steps + share * (black - samples.astype(np.float32)))

    def _as_stored(self, patch: NDArray[Any], corner: Corner) -> tuple[Maps, Corner]:
        """Turned and squeezed as the frame is stored, and filled with 0 out to whole blocks."""
        (x, y), size = corner, (self._width, self.frame.height)
        width, height = size[::-1] if self._quarters % 2 else size
        for _ in range(self._quarters):  # clockwise
            x, y, width, height = height - y - len(patch), x, height, width
            patch = np.rot90(patch, -1)
        maps = np.ascontiguousarray(patch, np.float32)
        if (squeeze := self.frame.width / self._width) != 1:
            start, end = x * squeeze, (x + maps.shape[1]) * squeeze
            x, matrix = int(start), np.array([[squeeze, 0, start % 1 + (squeeze - 1) / 2], [0, 1, 0]])
            size = (min(int(np.ceil(end)), self.frame.width) - x, len(maps))
            maps = np.asarray(cv2.warpAffine(maps, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.float32)
        below = min(-(y + len(maps)) % BLOCK, self.frame.height - y - len(maps))
        right = min(-(x + maps.shape[1]) % BLOCK, self.frame.width - x - maps.shape[1])
        padded = cv2.copyMakeBorder(maps, y % BLOCK, below, x % BLOCK, right, cv2.BORDER_CONSTANT)
        return np.asarray(padded, np.float32), (x - x % BLOCK, y - y % BLOCK)

    def _channels(self, rgb: Maps, corner: Corner) -> Iterator[tuple[NDArray[Any], Maps, float]]:
        """Each channel's samples under a patch, the patch in their units, and their value for black."""
        frame, (x, y), (height, width) = self.frame, corner, rgb.shape[:2]
        self.forget_pixels()
        frame.make_writable()  # the decoder predicts later frames from these planes
        if not is_planar(frame):
            for n in range(3):
                yield (
                    _samples(frame.planes[0], np.uint8)[y : y + height, 4 * x + n :: 4][:, :width],
                    rgb[..., n],
                    0,
                )
            return
        matrix, blacks = _to_yuv(frame)
        depth = 2.0 ** (frame.format.components[0].bits - 8)
        for plane, steps, black in zip(
            frame.planes, cv2.split(cv2.transform(rgb, depth * matrix)), blacks, strict=False
        ):
            across, down = round(frame.width / plane.width), round(frame.height / plane.height)
            samples = _samples(plane, np.uint8 if depth == 1 else np.uint16)[y // down :, x // across :]
            samples = samples[: -(-height // down), : -(-width // across)]
            yield samples, _shrunk(steps, samples.shape), depth * black

    def _store(self, samples: NDArray[Any], values: Maps) -> None:
        samples[:] = np.rint(values).clip(0, 2 ** self.frame.format.components[0].bits - 1)


def _samples(plane: Any, kind: type[np.integer[Any]]) -> NDArray[Any]:
    return np.asarray(plane).view(kind).reshape(plane.height, -1)


def _shrunk(maps: NDArray[Any], shape: tuple[int, ...]) -> Maps:
    return np.asarray(cv2.resize(maps, shape[::-1], interpolation=cv2.INTER_AREA), np.float32)


def _to_yuv(frame: av.VideoFrame) -> tuple[NDArray[np.float64], tuple[int, int, int]]:
    """The matrix from RGB to the three planes, and their values for black, in 8-bit levels."""
    red, blue = LUMA_SHARES.get(frame.colorspace, BT601)
    luma = np.array([red, 1 - red - blue, blue])
    matrix = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    if frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj"):
        return matrix, (0, 128, 128)
    return matrix * [[219], [224], [224]] / 255, (16, 128, 128)
