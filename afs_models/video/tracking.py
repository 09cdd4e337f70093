"""The inversion stage's work on a stretch of frames: detect now and then, and follow the meshes between."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from afs_models.faces.detection import Detection
from afs_models.faces.fits import FittedFace
from afs_models.faces.matching import SAME_PERSON, matches
from afs_models.faces.neighbours import neighbours
from afs_models.geometry.landmarks import chip_square, ffhq_square, mesh_square
from afs_models.geometry.square import Pixels
from afs_models.stages.encoding import FaceToEncode
from afs_models.stages.inversion import Inversion
from afs_models.video.jobs import FrameToTrack, Key, Steps, TrackedFace, TrackingJob

KEY_INTERVAL = 0.2  # seconds, after which the next frame that is recognised is a key
THUMBNAIL_SIDE = 16
MOST_CHANGE = 10.0  # of a face's thumbnail since its key, in levels, from which it is detected anew
# In sides of the face.
MOST_STEP = 1 / 3  # between two frames
MOST_DISAGREEMENT = 0.02  # between a followed mesh and a fresh one: less than the drift that fails a paste


class Tracking:
    def __init__(self, inversion: Inversion) -> None:
        self.inversion, self.finder = inversion, inversion.finder
        # A render that is not warped onto its target has the blink and the mouth of one frame alone.
        self.key_every_frame = inversion.pack.blueprint.compositor != "mesh"

    def __call__(self, job: TrackingJob) -> Steps[list[list[TrackedFace]]]:
        tracked = yield from self._pass(job, [])
        if newcomers := _newcomers(tracked):  # since when they were there, only each frame can tell
            frames = [replace(frame, scan=frame.scan or "glance", recognise=True) for frame in job.frames]
            tracked = yield from self._pass(replace(job, frames=frames), newcomers)
        for frame, faces in zip(job.frames, tracked, strict=True):
            if frame.screen:
                self.inversion.screen.check(frame.pixels, [face.fitted.detection for face in faces])
                yield
        return tracked

    def _pass(self, job: TrackingJob, expected: list[Detection]) -> Steps[list[list[TrackedFace]]]:
        tracked = [list(job.before)]
        for frame in job.frames:
            tracked.append(self._frame(frame, tracked[-1], expected, job.threshold))
            yield
        return tracked[1:]

    def _frame(
        self, frame: FrameToTrack, before: Sequence[TrackedFace], expected: list[Detection], threshold: float
    ) -> list[TrackedFace]:
        followed = [self._followed(frame.pixels, face) for face in before]
        found: list[tuple[FittedFace, int | None]] = [(face, n) for n, face in enumerate(followed) if face]
        if frame.scan or not all(followed):
            places = [(now or then.fitted).detection for now, then in zip(followed, before, strict=True)]
            fresh = self.finder.follow(frame.pixels, places + expected, frame.scan == "search", threshold)
            links = zip(fresh, _links(fresh, places), strict=True)
            found = [(face if n is None else _steadier(face, followed[n]), n) for face, n in links]
        faces, everyone = [], [fitted for fitted, _ in found]
        for fitted, n in found:
            face = TrackedFace(fitted, n, neighbours(fitted, everyone))
            if not fitted.problem:
                face = self._identified(frame, face, before[n] if n is not None and followed[n] else None)
            faces.append(face)
        return faces

    def _followed(self, pixels: Pixels, face: TrackedFace) -> FittedFace | None:
        """None if it is in doubt. A face without a mesh is taken to stay where it was last detected."""
        if face.key is None:
            return face.fitted
        mesh, presence = self.finder.fitter.fit(pixels, mesh_square(face.fitted.mesh), rounds=1)
        fitted = FittedFace.checked(pixels, Detection.of_mesh(mesh), mesh, presence)
        changed = cv2.absdiff(_thumbnail(pixels, fitted), face.key.thumbnail).mean() > MOST_CHANGE
        return None if fitted.problem or changed else fitted

    def _identified(self, frame: FrameToTrack, face: TrackedFace, then: TrackedFace | None) -> TrackedFace:
        """`then` is the same face in the frame before, unless that is in doubt."""
        key = then.key if then and not self.key_every_frame else None
        if then and key and not frame.recognise:
            return replace(face, key=key, embedding=then.embedding)
        mesh = face.fitted.mesh
        [embedding] = self.inversion.recogniser.embed(frame.pixels, [mesh])
        [code] = self.inversion.encoding([FaceToEncode(frame.pixels, ffhq_square(mesh), mesh, embedding)])
        if key is None or frame.time - key.time >= KEY_INTERVAL:
            key = Key(frame.time, _thumbnail(frame.pixels, face.fitted))
        return replace(face, key=key, embedding=embedding, code=code)


def _thumbnail(pixels: Pixels, face: FittedFace) -> Pixels:
    return chip_square(face.mesh).view(pixels, THUMBNAIL_SIDE)


def _links(faces: Sequence[FittedFace], places: Sequence[Detection]) -> list[int | None]:
    """For each face, which of `places` it came from. The nearest pairs are made first."""
    steps = sorted(
        (abs(face.detection.centre - place.centre) / face.detection.side, now, then)
        for now, face in enumerate(faces)
        for then, place in enumerate(places)
    )
    links: list[int | None] = [None] * len(faces)
    for step, now, then in steps:
        if step < MOST_STEP and links[now] is None and then not in links:
            links[now] = then
    return links


def _steadier(fresh: FittedFace, followed: FittedFace | None) -> FittedFace:
    """A mesh that starts from the detector's box would jolt the track a little at each detection."""
    if fresh.problem or not followed or followed.problem:
        return fresh
    disagreement = np.linalg.norm((fresh.mesh - followed.mesh)[:, :2], axis=1).mean() / fresh.side
    return replace(fresh, mesh=followed.mesh) if disagreement < MOST_DISAGREEMENT else fresh


def _newcomers(tracked: list[list[TrackedFace]]) -> list[Detection]:
    """Faces that turn up after the first frame, become clear, or prove to be someone else."""
    return [
        face.fitted.detection
        for before, faces in pairwise(tracked)
        for face in faces
        if face.previous is None or _is_someone_new(face, before[face.previous])
    ]


def _is_someone_new(face: TrackedFace, then: TrackedFace) -> bool:
    return face.embedding is not None and not matches(then.embedding, face.embedding[None], SAME_PERSON)
