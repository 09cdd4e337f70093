"""Finds hands near a face. They have the face's own colour, so nothing else would."""

from pathlib import Path

import cv2
import numpy as np

from afs_models.compositing.matte import Matte
from afs_models.faces.litert import LiteModel
from afs_models.geometry.square import Pixels, Points, Square, as_complex

PALM_SIZE, HAND_SIZE = 192, 224
ANCHORS = np.concatenate(
    [
        np.repeat((np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) * PALM_SIZE / cells, each, 0)
        for cells, each in ((24, 2), (12, 6))
    ]
).astype(np.float32)
PALM = [0, 1, 2, 5, 9, 13, 17]  # the wrist, the thumb's base and the knuckles
FINGERS = [range(first, first + 4) for first in (1, 5, 9, 13, 17)]
LIKELY, PRESENT = -0.4, 0.7  # the palm detector's log-odds, and the hand network's probability


class HandFinder:
    def __init__(self, palms: Path, joints: Path) -> None:
        self.palms, self.joints = LiteModel(palms), LiteModel(joints)

    def find(self, photo: Pixels, face: Square) -> list[Points]:
        """The 21 joints of at most two hands."""
        around = Square(face.centre + 0.15j * face.axis, 1.5 * face.axis)
        boxes, odds = self.palms(around.view(photo, PALM_SIZE, cv2.BORDER_CONSTANT) / np.float32(255))
        tried: list[complex] = []
        hands = []
        for cell in np.argsort(-odds[:, 0])[: np.count_nonzero(odds > LIKELY)]:
            places = (boxes[cell].reshape(-1, 2)[[0, 2, 4]] + ANCHORS[cell]) / np.float32(PALM_SIZE)
            centre, wrist, knuckle = map(complex, as_complex(around.to_photo(places)))
            side = float(boxes[cell, 2:4].max()) / PALM_SIZE * around.side
            if len(tried) == 2 or side <= 0 or any(abs(centre - other) < side / 2 for other in tried):
                continue
            tried.append(centre)
            up = complex(np.exp(1j * np.angle(knuckle - wrist))) * side
            square = Square(centre + up / 2, 2.6j * up)
            joints, presence, *_ = self.joints(square.view(photo, HAND_SIZE) / np.float32(255))
            if presence.item() > PRESENT:
                hands.append(square.to_photo(joints.reshape(-1, 3) / np.float32(HAND_SIZE)))
        return hands


def hands_matte(hands: list[Points], shape: tuple[int, ...]) -> Matte:
    """1 on the hands: palms and fingers, thickened to a finger's width."""
    canvas = np.zeros(shape[:2], np.uint8)
    for hand in hands:
        points = hand[:, :2].round().astype(np.int32)
        width = max(round(0.3 * float(np.linalg.norm(hand[0] - hand[9]))), 1)
        palm = cv2.convexHull(points[PALM])
        cv2.fillPoly(canvas, [palm], (255,))
        cv2.polylines(canvas, [palm], True, (255,), round(1.4 * width))
        cv2.polylines(canvas, [points[list(finger)] for finger in FINGERS], False, (255,), width)
        canvas = np.asarray(cv2.blur(canvas, (width // 4 + 1,) * 2))
    return np.asarray(canvas / np.float32(255))
