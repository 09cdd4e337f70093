"""The renders between two keys, at a small part of the cost of rendering them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from afs_models.geometry.square import Pixels, Points, bounds
from afs_models.video.jobs import KeyRender

FIELD_SIDE = 64  # places across the frame at which the motion is computed
MARGIN = 0.04  # of the frame, around the face. Nothing beyond it is pasted, so that does not move
FLAGS = cv2.INTER_CUBIC | cv2.WARP_RELATIVE_MAP


class Morph:
    """Moves both renders' features to where they are on the way, so that none shows twice."""

    def __init__(self, first: KeyRender, second: KeyRender) -> None:
        side = max(len(first.frame), len(second.frame))
        self.frames = [cv2.resize(render.frame, (side, side)) for render in (first, second)]
        self.start, self.end = (r.mesh * np.float32(side / len(r.frame)) for r in (first, second))
        self.face = bounds(np.vstack([self.start, self.end]), (side, side), MARGIN * side)
        self.motion = _motion(self.start[:, :2], self.end[:, :2], side)[self.face]

    def at(self, share: float) -> tuple[Pixels, Points]:
        """The frame and its mesh."""
        first, second = (
            cv2.remap(frame[self.face], self.motion * back, None, FLAGS, None, cv2.BORDER_REPLICATE)
            for frame, back in zip(self.frames, (-share, 1 - share), strict=True)
        )
        frame = np.array(self.frames[0], np.uint8)
        frame[self.face] = cv2.addWeighted(first, 1 - share, second, share, 0)
        return frame, self.start + np.float32(share) * (self.end - self.start)


def _motion(start: Points, end: Points, side: int) -> NDArray[np.float32]:
    """(side, side, 2): each pixel moves as the points of the mesh nearest to it do (Shepard's method)."""
    cell = np.float32(side / FIELD_SIDE)
    steps = np.arange(FIELD_SIDE, dtype=np.float32)[:, None] + np.float32(0.5)
    across, down = (np.square(steps - places / cell) for places in ((start + end) / 2).T)
    weights = 1 / np.square(np.square(down[:, None] + across + 1))  # (rows, columns, points)
    motion = np.stack([np.einsum("yxn,n->yx", weights, step) for step in (end - start).T.copy()], 2)
    return np.asarray(cv2.resize(motion / weights.sum(2, keepdims=True), (side, side)), np.float32)
