"""A detected face with its mesh, and whether that fit is good enough to swap. Needs no torch.

The limits come from 194 faces, generated and in public photos, from the same under painted masks,
and from generated heads that were turned in three dimensions.
"""

from dataclasses import dataclass

import numpy as np

from afs_models.errors import FaceCoveredError, FaceTurnedError, FaceUnclearError, UnusableFaceError
from afs_models.faces.covering import is_masked
from afs_models.faces.detection import Detection, keypoints_of
from afs_models.geometry.square import Pixels, Points, as_complex

# The mesh network's logit that it sees a face.
PRESENT = 4.0  # 99% of real faces are above it, and most blurs and things below
DOUBTFUL = 12.0  # clear faces, frontal or three-quarter, are above it
PLAINLY_BARE = 18.0  # 99% of masked faces are below it, and most bare ones above
TILT_COST = 7.0  # as a masked face's brow, upside down, can pass for a faint face; clear ones start at 13
# From the mesh's keypoints to the detector's, in sides of the face. Good fits stayed within 0.09.
MOST_DISAGREEMENT = 0.12
# The turn by the detector: the nose's offset to the side over the distance between the eyes, which goes
# as the tangent of the yaw. It is noisy: up to 0.5 at 45 degrees, 0.8 at 60, and mostly over 1 in profile.
# So it is believed sooner where the mesh network is less sure, as that fits no profile well.
MOST_TURN, MOST_TURN_IF_DOUBTFUL = 1.0, 0.6
# The yaw by the mesh's depth, in degrees. It understates: a turn of 45 reads as up to 39, and 75 as 53.
MOST_YAW, MOST_YAW_IF_DOUBTFUL = 55, 40

Problem = type[UnusableFaceError]


@dataclass(frozen=True, eq=False, repr=False)
class FittedFace:
    detection: Detection
    mesh: Points
    presence: float  # the mesh network's logit, less the cost of a steep tilt
    problem: Problem | None = None

    @property
    def side(self) -> float:
        """By the mesh if it is good, as that varies less than the box from one look to the next."""
        return (self.detection if self.problem else Detection.of_mesh(self.mesh)).side

    @classmethod
    def checked(cls, photo: Pixels, detection: Detection, mesh: Points, presence: float) -> "FittedFace":
        presence -= TILT_COST * detection.tilted
        return cls(detection, mesh, presence, _problem(photo, detection, mesh, presence))

    @classmethod
    def trusted(cls, mesh: Points) -> "FittedFace":
        """For a mesh that the caller vouches for."""
        return cls(Detection.of_mesh(mesh), mesh, PLAINLY_BARE)


def _problem(photo: Pixels, detection: Detection, mesh: Points, presence: float) -> Problem | None:
    disagreement = np.linalg.norm(keypoints_of(mesh) - detection.keypoints, axis=1).mean() / detection.side
    fits = presence > PRESENT and disagreement <= MOST_DISAGREEMENT
    doubtful = not fits or presence < DOUBTFUL
    most_turn, most_yaw = (MOST_TURN_IF_DOUBTFUL, MOST_YAW_IF_DOUBTFUL) if doubtful else (MOST_TURN, MOST_YAW)
    if _is_turned(detection, most_turn) or _yaw(mesh) > most_yaw:
        return FaceTurnedError
    if not fits:
        return FaceUnclearError
    return FaceCoveredError if presence < PLAINLY_BARE and is_masked(photo, mesh) else None


def _is_turned(detection: Detection, limit: float) -> bool:
    """By the detector, as the mesh network can fit a frontal face onto a cheek."""
    left_eye, right_eye, nose, *mouth = (as_complex(detection.keypoints) / detection.level).real
    return bool(abs(nose - np.mean([left_eye, right_eye, *mouth])) > limit * (right_eye - left_eye))


def _yaw(mesh: Points) -> float:
    x, y, depth = (mesh[[263, 454, 291]] - mesh[[33, 234, 61]]).sum(0)  # across eyes, cheeks and mouth
    return float(np.degrees(np.arctan2(abs(depth), np.hypot(x, y))))
