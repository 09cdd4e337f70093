"""A video's frame as it is shown, and changes to that picture carried back into its own planes."""

from typing import Any

import av
import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
# Red's and blue's shares of luma, by FFmpeg's number for the matrix. Any other is BT.601's.
LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
BT601 = (0.299, 0.114)
FULL_RANGE = 2  # FFmpeg's number for it


def is_planar(frame: av.VideoFrame) -> bool:
    return frame.format.name.startswith("yuv") and frame.format.is_planar


class ShownFrame:
    """`pixels` are RGB, upright, and square."""

    def __init__(self, frame: av.VideoFrame, pixel_aspect: float) -> None:
        self.frame, self.time, self.quarters = frame, frame.time, round(frame.rotation / 90) % 4
        stored: NDArray[Any] = frame.to_ndarray(format="rgb24", src_color_range=frame.color_range)
        if pixel_aspect != 1:
            stored = cv2.resize(stored, (round(frame.width * pixel_aspect), frame.height))
        self.pixels: Pixels = np.ascontiguousarray(np.rot90(stored, self.quarters), np.uint8)

    def showing(self, pixels: Pixels) -> av.VideoFrame:
        """Only the difference is converted, so every other sample keeps its exact value and its depth."""
        frame = self.frame
        if pixels is self.pixels:
            return frame
        change = np.ascontiguousarray(
            np.rot90(cv2.subtract(pixels, self.pixels, dtype=cv2.CV_16S), -self.quarters)
        )
        if change.shape[1] != frame.width:
            change = cv2.resize(change, (frame.width, frame.height))
        if not is_planar(frame):
            levels = cv2.add(frame.to_ndarray(format="rgb24"), change, dtype=cv2.CV_8U)
            changed = av.VideoFrame.from_ndarray(np.asarray(levels, np.uint8), "rgb24")
            changed.pts, changed.time_base, changed.duration = frame.pts, frame.time_base, frame.duration
            return changed
        frame.make_writable()  # the decoder predicts later frames from these planes
        _add_to_planes(frame, change)
        return frame


def _add_to_planes(frame: av.VideoFrame, change: NDArray[Any]) -> None:
    x, y, width, height = cv2.boundingRect(255 - cv2.inRange(change, (0, 0, 0), (0, 0, 0)))
    if not width:
        return
    left, top = x // 4 * 4, y // 4 * 4  # on the grid of any subsampled plane
    patch = change[top : y + height + 4, left : x + width + 4].astype(np.float32)
    bits = frame.format.components[0].bits
    for plane, steps in zip(frame.planes, _yuv(frame, patch), strict=False):
        samples: NDArray[Any] = (
            np.asarray(plane).view(np.uint8 if bits <= 8 else np.uint16).reshape(plane.height, -1)
        )
        across, down = round(frame.width / plane.width), round(frame.height / plane.height)
        steps = np.pad(steps, ((0, -len(steps) % down), (0, -steps.shape[1] % across)), "edge")
        steps = cv2.resize(steps, None, fx=1 / across, fy=1 / down, interpolation=cv2.INTER_AREA)
        part = samples[top // down :, left // across :][: len(steps), : steps.shape[1]]
        part[:] = np.rint(part + steps * 2.0 ** (bits - 8)).clip(0, 2**bits - 1)


def _yuv(frame: av.VideoFrame, change: NDArray[np.float32]) -> list[NDArray[Any]]:
    """A change of RGB as changes of the three planes, in 8-bit levels."""
    red, blue = LUMA_SHARES.get(frame.colorspace, BT601)
    full = frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj")
    luma_scale, chroma_scale = (1.0, 1.0) if full else (219 / 255, 224 / 255)
    luma = red * change[..., 0] + (1 - red - blue) * change[..., 1] + blue * change[..., 2]
    chroma = ((change[..., 2] - luma) / (2 - 2 * blue), (change[..., 0] - luma) / (2 - 2 * red))
    return [luma_scale * luma, *(chroma_scale * plane for plane in chroma)]
