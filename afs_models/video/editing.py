"""The second pass: what becomes of each frame when swapping, and when anonymising."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from afs_models import arithmetic
from afs_models.arithmetic import Form
from afs_models.faces.detection import Detection
from afs_models.faces.matching import matches
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, box
from afs_models.latent import Latent
from afs_models.media.source import PhotoArray
from afs_models.operations import anonymize
from afs_models.operations.anonymize import Policy
from afs_models.operations.outcomes import fault
from afs_models.safeguards.hiding import Shape
from afs_models.safeguards.protection import Enrolled, refuse_protected
from afs_models.stages.direct import DirectStages
from afs_models.stages.jobs import FaceToRender, InvertedFace, RenderedFace, SynthesisJob
from afs_models.video.survey import SEARCH_INTERVAL, Moment, Person
from afs_models.video.tracks import Placed, Track

HIDDEN_BEYOND = SEARCH_INTERVAL  # seconds before and after a track, as a face may wait so long to be found


@dataclass(frozen=True, repr=False)
class Role:
    """The identity that a person is given throughout."""

    track: Track
    identity: arithmetic.Terms


@dataclass(repr=False)
class Editor:
    stages: DirectStages
    protected: Enrolled
    moments: Sequence[Moment]
    roles: Sequence[Role]
    missed: list[int] = field(default_factory=list)  # frames with a face that was to be swapped, and was not

    def swap(self, number: int, pixels: Pixels) -> Pixels:
        for role in self.roles:
            if placed := role.track.at(number):
                job = SynthesisJob([self._face(role, placed, pixels)], "arrays", PhotoArray(pixels, ""), True)
                [result] = self.stages.synthesis([job])
                refuse_protected(result.faces[0].latent.embedding, self.protected, "the result")
                if result.pixels is not None and not fault(result.faces[0]):
                    pixels = np.asarray(
                        cv2.addWeighted(result.pixels, placed.opacity, pixels, 1 - placed.opacity, 0)
                    )
                    continue
            if number in role.track.faces:
                self.missed.append(number)
        return pixels

    def anonymize(self, number: int, pixels: Pixels, policy: Policy, kept: set[Person]) -> Pixels:
        """A face is hidden unless it is kept, or replaced in this very frame and found unrecognisable."""
        shown = [f for f in self.moments[number].faces if f.person in kept and f.embedding is not None]
        for role in self.roles:
            placed = role.track.at(number)
            if placed and placed.face and placed.face.detection.side >= anonymize.SMALLEST_FACE:
                face, photo = self._face(role, placed, pixels), PhotoArray(pixels, "")
                [result] = self.stages.synthesis(
                    [SynthesisJob([face], "arrays", photo, True, replace_eyes=True)]
                )
                if result.pixels is not None and self._is_disguised(result.faces[0], placed):
                    pixels = result.pixels
                    shown.append(placed.face)
        hidden = [face.detection for face in self.moments[number].faces if face not in shown]
        hidden += self._just_before_or_after(number)
        if hidden:
            self.missed.append(number)
        if not (shapes := [*map(Shape.over_face, hidden), *map(Shape.over_box, policy.boxes)]):
            return pixels
        job = SynthesisJob(
            [], "arrays", PhotoArray(pixels, "a frame"), True, hidden=shapes, hiding=policy.hiding
        )
        [result] = self.stages.synthesis([job])
        assert result.pixels is not None
        return result.pixels

    def _face(self, role: Role, placed: Placed, pixels: Pixels) -> FaceToRender:
        [code] = self.stages.styles([Form(role.identity, [(1, placed.code)])])
        mesh = placed.mesh
        target = InvertedFace(
            0, box(mesh, pixels.shape), ffhq_square(mesh), mesh, Latent(placed.code), placed.others
        )
        return FaceToRender(code, target)

    def _is_disguised(self, face: RenderedFace, placed: Placed) -> bool:
        assert placed.face and placed.face.person
        seen, real = face.latent.embedding, placed.face.embedding
        real = placed.face.person.embedding if real is None else real
        recognised = matches(seen, real[None], anonymize.DISGUISED) or matches(seen, self.protected)
        return not (recognised or fault(face, anonymize.LEAST_REPLACED))

    def _just_before_or_after(self, number: int) -> list[Detection]:
        """Where a track is about to start or has just ended, and no face is detected now."""
        now = self.moments[number]
        known = [face.detection for face in now.faces]
        for step in (-1, 1):
            other = number + step
            while 0 <= other < len(self.moments) and _is_near(then := self.moments[other], now):
                for face in then.faces:
                    place = face.detection
                    ends = face.first if step > 0 else face.last
                    if ends and all(abs(place.centre - d.centre) > place.side / 3 for d in known):
                        known.append(place)
                other += step
        return known[len(now.faces) :]


def _is_near(then: Moment, now: Moment) -> bool:
    return then.shot == now.shot and abs(then.time - now.time) <= HIDDEN_BEYOND
