"""A face as the detector reports it. Needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from afs_models.errors import InvalidInputError
from afs_models.geometry.landmarks import LEFT_EYE, MOUTH_CORNERS, RIGHT_EYE, mesh_square
from afs_models.geometry.square import CORNERS, Pixels, Points, as_complex

# Scores. In 43 public photos, clear faces had about 0.9, and blurred or half hidden ones from 0.65.
LEAST_THRESHOLD = 0.3  # below which a place gets no closer look
THRESHOLD = 0.65
SURE = 0.8  # which things that are no face seldom reach
USUAL_TILT = 30  # degrees from upright, within which nearly all faces in photos are
SAME_PLACE = 0.25  # of a face's side. Two faces that overlap by half their width are 0.37 apart


@dataclass(frozen=True, eq=False, repr=False)
class Detection:
    """A turned box from the forehead to the chin, in the photo's pixels."""

    centre: complex
    across: complex  # from the middle of its left side to the middle of its right side
    height: float
    keypoints: Points  # the eyes, the nose's tip and the mouth's corners
    score: float  # from 0 to 1

    @classmethod
    def of_mesh(cls, mesh: Points) -> "Detection":
        square = mesh_square(mesh)  # which is one and a half faces tall
        return cls(square.centre, square.axis / 1.8, square.side / 1.4, keypoints_of(mesh), 1)

    @property
    def side(self) -> float:
        return max(abs(self.across), self.height)

    @property
    def level(self) -> complex:
        """The face's own left to right, of length 1. It holds in profile, where the eyes coincide."""
        points = as_complex(self.keypoints)
        return complex(np.exp(1j * np.angle(-1j * (points[3:].sum() - points[:2].sum()))))

    @property
    def tilted(self) -> float:
        """0 within the usual tilt, and 1 from twice that."""
        return float(np.clip(abs(np.angle(self.level, deg=True)) / USUAL_TILT - 1, 0, 1))

    def is_cut_off(self, photo: Pixels) -> bool:
        """Whether it reaches the photo's edge."""
        corners = self.to_photo(1.1 * CORNERS - 0.05)
        return bool(((corners < 0) | (corners > photo.shape[1::-1])).any())

    def to_photo(self, points: Points) -> Points:
        """From the box's coordinates, which run from 0 to 1."""
        down = 1j * self.across / abs(self.across) * self.height
        places = self.centre + (points[:, 0] - 0.5) * self.across + (points[:, 1] - 0.5) * down
        return np.column_stack([places.real, places.imag]).astype(np.float32)

    @property
    def corners(self) -> Points:
        return self.to_photo(CORNERS)

    @property
    def oval(self) -> Points:
        angles = np.linspace(0, 2 * np.pi, 24, endpoint=False, dtype=np.float32)
        return self.to_photo((1 + np.column_stack([np.cos(angles), np.sin(angles)])) / np.float32(2))


def keypoints_of(mesh: Points) -> Points:
    return np.array([mesh[LEFT_EYE].mean(0), mesh[RIGHT_EYE].mean(0), mesh[1], *mesh[MOUTH_CORNERS]])[:, :2]


def checked_threshold(threshold: float) -> float:
    if not LEAST_THRESHOLD <= threshold <= 1:
        raise InvalidInputError(f"the detection threshold is from {LEAST_THRESHOLD} to 1, not {threshold}")
    return threshold


def distinct(detections: Sequence[Detection]) -> list[Detection]:
    """Of those at one place and of about one size, the one with the best score."""
    ranked = sorted(detections, key=lambda detection: -detection.score)
    centres, sides = np.array([d.centre for d in ranked]), np.array([d.side for d in ranked])
    kept = np.ones(len(ranked), bool)
    for n in range(len(ranked)):
        if kept[n]:
            larger, smaller = np.maximum(sides[n], sides[n + 1 :]), np.minimum(sides[n], sides[n + 1 :])
            kept[n + 1 :] &= (abs(centres[n + 1 :] - centres[n]) > SAME_PLACE * larger) | (
                larger > 2 * smaller
            )
    return [detection for detection, keep in zip(ranked, kept, strict=True) if keep]
