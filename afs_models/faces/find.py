"""Finds the faces in a photo: detects them, fits a mesh to each, and checks the fit."""

from dataclasses import dataclass, replace

from afs_models.faces.detect import FaceDetector
from afs_models.faces.detection import LEAST_THRESHOLD, SURE, THRESHOLD, Detection, distinct
from afs_models.faces.fits import PLAINLY_BARE, FittedFace
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.landmarks import mesh_square
from afs_models.geometry.square import Pixels, Points, Square

CONVINCING = 9.0  # the mesh network's logit, which no thing or animal in 27 public pictures reached
# Of a score, lost by a steep tilt: a hand or a lamp has eight ways up in which to look like a face.
TILT_DOUBT = 0.2
# And by a weak detection in which the mesh network sees nothing, though it has pixels enough. Of these,
# ears and lamps scored up to 0.78, and the faces were blurred beyond recognition.
MESHLESS_DOUBT = 0.2
ABSENT, LARGE_ENOUGH_TO_FIT = -5.0, 48  # a logit, and pixels
CUT_OFF_CREDIT = 0.15  # half a face at the photo's edge scores from about 0.5


@dataclass(frozen=True)
class Found:
    faces: list[FittedFace]  # largest first

    @property
    def meshes(self) -> list[Points]:
        """Of the faces that can be swapped."""
        return [face.mesh for face in self.faces if not face.problem]


class FaceFinder:
    def __init__(self, detector: FaceDetector, fitter: MeshFitter) -> None:
        self.detector, self.fitter = detector, fitter

    def find(self, photo: Pixels, every: bool = False, threshold: float = THRESHOLD) -> Found:
        """Unless `every` face is wanted, a glance is enough if the largest face that it shows is good."""
        if not every:
            faces = self._faces(photo, self.detector.glance(photo), threshold)
            if faces and faces[0].detection.score >= SURE and not faces[0].problem:
                return Found(faces)
        return Found(self._faces(photo, self.detector.search(photo), threshold))

    def follow(
        self, frame: Pixels, before: list[Detection], search: bool, threshold: float
    ) -> list[FittedFace]:
        """The faces in a video's frame. Any of the frame `before` that a scan misses is looked for closely."""
        seen = self.detector.search(frame) if search else self.detector.glance(frame)
        lost = [old for old in before if all(abs(old.centre - new.centre) > old.side / 3 for new in seen)]
        return self._faces(frame, seen + [self.detector.again(frame, old) for old in lost], threshold)

    def find_aligned(self, frame: Pixels) -> Found:
        """The face that an FFHQ crop is centred on, and then any others."""
        mesh, presence = self.fitter.fit_aligned(frame)
        expected, detections = Detection.of_mesh(mesh), self.detector.glance(frame)
        own = next((d for d in detections if abs(d.centre - expected.centre) < expected.side / 3), expected)
        others = self._faces(
            frame, [detection for detection in detections if detection is not own], THRESHOLD
        )
        return Found([FittedFace.checked(frame, own, mesh, presence), *others])

    def _faces(self, photo: Pixels, detections: list[Detection], threshold: float) -> list[FittedFace]:
        faces = [
            _rescored(self._right_way_up(photo, d), photo) for d in detections if d.score >= LEAST_THRESHOLD
        ]
        return sorted(_each_once(faces, threshold), key=lambda face: -face.side)

    def _right_way_up(self, photo: Pixels, detection: Detection) -> FittedFace:
        """The detector scores a face upside down almost as well as upright. The mesh network does not."""
        face = self._fitted(photo, detection)
        if face.presence >= PLAINLY_BARE:
            return face
        other = self._fitted(photo, self.detector.upside_down(photo, detection))
        plausible = other.detection.score >= min(SURE, detection.score)
        return other if plausible and other.presence > face.presence else face

    def _fitted(self, photo: Pixels, detection: Detection) -> FittedFace:
        down = 1j * detection.level * detection.side  # the box reaches higher up the forehead than the mesh
        start = Square(detection.centre + 0.05 * down, -1.4j * down)
        mesh, presence = self.fitter.fit(photo, start)
        if presence < PLAINLY_BARE:  # with one more round, a doubtful fit either settles or drifts off
            mesh, presence = self.fitter.fit(photo, mesh_square(mesh), rounds=1)
        return FittedFace.checked(photo, detection, mesh, presence)


def _rescored(face: FittedFace, photo: Pixels) -> FittedFace:
    """A mesh that fits well settles that it is a face. Without one, other signs count against it."""
    score = face.detection.score
    if face.presence >= CONVINCING and not face.problem:
        score = max(score, THRESHOLD)
    elif (
        face.detection.is_cut_off(photo) and not face.detection.tilted
    ):  # which is reason enough for a poor fit and a low score
        score = min(score + CUT_OFF_CREDIT, max(score, THRESHOLD))
    else:
        score *= 1 - TILT_DOUBT * face.detection.tilted
        if score < SURE and face.presence < ABSENT and face.detection.side > LARGE_ENOUGH_TO_FIT:
            score *= 1 - MESHLESS_DOUBT
    return replace(face, detection=replace(face.detection, score=score))


def _each_once(faces: list[FittedFace], threshold: float) -> list[FittedFace]:
    """Two boxes are of one face if they nearly coincide, or if good meshes grew from them to one place."""
    boxes = distinct([face.detection for face in faces if face.detection.score >= threshold])
    kept = [face for box in boxes for face in faces if face.detection is box]
    by_mesh = {face: Detection.of_mesh(face.mesh) for face in kept if not face.problem}
    meshes = distinct(list(by_mesh.values()))
    return [face for face in kept if face.problem or by_mesh[face] in meshes]
