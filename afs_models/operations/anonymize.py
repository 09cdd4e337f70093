"""Replaces every face in a photo with a stranger's, and hides those that cannot be replaced."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from afs_models import limits
from afs_models.errors import InvalidInputError, NoFaceError, ProtectedPersonError
from afs_models.faces.detection import THRESHOLD, checked_threshold
from afs_models.faces.matching import SAME_PERSON, distances, matches
from afs_models.geometry.square import Box
from afs_models.latent import Embedding
from afs_models.media.source import PhotoSource
from afs_models.methods import Hiding, Mode
from afs_models.operations.admission import Admission, Input
from afs_models.operations.disguises import DISGUISES, Alias, Aliases, disguise
from afs_models.operations.options import Options
from afs_models.operations.outcomes import Finished, Outcome, fault
from afs_models.safeguards.hiding import Shape
from afs_models.stages.jobs import (
    DetectedFace,
    FaceToRender,
    InversionJob,
    Inverted,
    InvertedFace,
    RenderedFace,
    Synthesised,
    SynthesisJob,
)

SMALLEST_FACE = 40  # pixels. Below it the recogniser can neither confirm a disguise nor tell whom to keep
LEAST_REPLACED = 0.6  # of the inner face; what a compositor takes for an occluder may be real skin
DISGUISED = 0.66  # the least distance from the person: dlib's 0.6, and room for another crop of the face
# By the identity network. In 31 public photos most disguises had under 0.15, and those with a beard up to 0.67.
MOST_RESEMBLANCE = 0.2
LAST_CHANCE = 0.1  # more for the strongest disguise, as the same glasses in both pictures add about that


@dataclass(frozen=True)
class Policy:
    """What a caller wants done with the faces in a photo."""

    mode: Mode = "swap"
    keep: Sequence[Input] = ()  # people who agreed to be shown
    boxes: Sequence[Box] = ()  # to hide as well
    threshold: float = THRESHOLD

    def __post_init__(self) -> None:
        checked_threshold(self.threshold)
        limits.at_most(len(self.boxes), limits.BOXES, "boxes to hide")
        if any(left >= right or top >= bottom for left, top, right, bottom in self.boxes):
            raise InvalidInputError("a box is its left, top, right and bottom, and must not be empty")

    @property
    def hiding(self) -> Hiding:
        return "blur" if self.mode == "swap" else self.mode


async def anonymize(
    admission: Admission, photo: PhotoSource, known: Sequence[Alias], policy: Policy, options: Options
) -> tuple[Finished, list[Alias]]:
    """Also returns the aliases of people not yet `known`."""
    options.need_afs("anonymize")
    people = await people_to_keep(admission, policy.keep)
    recognises = policy.mode == "swap" or bool(people)
    job = InversionJob(photo, survey="invert" if recognises else "detect", threshold=policy.threshold)
    [inverted] = await admission.stages.invert([job])
    if not (inverted.detected or policy.boxes):
        raise NoFaceError(f"{photo.label}: no face was found")
    work = _Anonymising(admission, photo, policy, options, inverted)
    work.keep(people)
    aliases = Aliases(admission.stages, known)
    result = await work.replace(aliases)
    boxes = [
        Outcome(None, box, None, "hidden")
        for box in result.blurred[len(result.blurred) - len(policy.boxes) :]
    ]
    return Finished(result, [*work.outcomes.values(), *boxes]), aliases.new


async def people_to_keep(admission: Admission, inputs: Sequence[Input]) -> list[Embedding]:
    people = []
    for admitted in await admission.admit(inputs, aligned=False):
        for latent in admitted.latents:
            if latent.embedding is None:
                raise InvalidInputError("a latent without an embedding names nobody to keep; give a photo")
            people.append(latent.embedding)
    return people


def _is_recognised(face: RenderedFace, person: Embedding, last: bool) -> bool:
    """By either of two networks, as a disguise that fools only one fools few others."""
    assert face.pasting and face.pasting.resemblance is not None, "a disguise is scored by both"
    resembles = face.pasting.resemblance > MOST_RESEMBLANCE + last * LAST_CHANCE
    return resembles or matches(face.latent.embedding, person[None], DISGUISED)


class _Anonymising:
    """One photo's faces. Each is hidden unless it is kept, or replaced and then found unrecognisable."""

    def __init__(
        self, admission: Admission, photo: PhotoSource, policy: Policy, options: Options, inverted: Inverted
    ) -> None:
        self.admission, self.photo, self.policy, self.options = admission, photo, policy, options
        self.detected, self.outcomes = inverted.detected, dict[int, Outcome]()
        self.candidates: dict[int, InvertedFace] = {}  # to keep or to replace
        faces = {face.index: face for face in inverted.faces}
        for face in self.detected:
            obstacle = self._obstacle(face, faces.get(face.index))
            self.outcomes[face.index] = Outcome.of(face, "hidden", obstacle if policy.mode == "swap" else "")
            if not obstacle:
                self.candidates[face.index] = faces[face.index]

    def _obstacle(self, face: DetectedFace, inverted: InvertedFace | None) -> str:
        if face.detection.side < SMALLEST_FACE:
            return "FACE_TOO_SMALL"
        if face.problem:
            return face.problem.reason
        if inverted is None:
            return "TOO_MANY_FACES"
        return ProtectedPersonError.reason if matches(inverted.person, self.admission.protected) else ""

    def keep(self, people: Sequence[Embedding]) -> None:
        """Each person keeps one face at most, the nearest, so that a lookalike beside them is not shown."""
        faces = list(self.candidates.values())
        for person in people if faces else ():
            apart = distances(person, np.array([face.person for face in faces]))
            if apart.min() < SAME_PERSON:
                index = faces[int(apart.argmin())].index
                self.outcomes[index] = Outcome.of(self.detected[index], "kept")
                self.candidates.pop(index, None)

    async def replace(self, aliases: Aliases) -> Synthesised:
        """Disguise a face more strongly each time that it is still recognised, and in the end hide it."""
        waiting = dict(self.candidates) if self.policy.mode == "swap" else {}
        seeds = {n: await aliases.seed(face.person, face.latent.code) for n, face in waiting.items()}
        done: list[RenderedFace] = []
        for blend in DISGUISES:
            faces = [
                await disguise(self.admission.stages, face, seeds[n], blend) for n, face in waiting.items()
            ]
            self.outcomes |= {n: Outcome.of(self.detected[n], "swapped") for n in waiting}
            [result] = await self.admission.stages.synthesise([self._job(faces, done)])
            tried = [face for face in result.faces if face.index in waiting]
            reasons = self._failures(tried, last=blend == DISGUISES[-1])
            if not reasons:
                return result
            done += [face for face in tried if face.index not in reasons]
            self.outcomes |= {n: Outcome.of(self.detected[n], "hidden", why) for n, why in reasons.items()}
            waiting = {n: self.candidates[n] for n, reason in reasons.items() if reason == "STILL_RECOGNISED"}
        return await self.admission.synthesise(self._job([], done))

    def _failures(self, faces: Sequence[RenderedFace], last: bool) -> dict[int, str]:
        reasons = {}
        for face in faces:
            if problem := fault(face, LEAST_REPLACED):
                reasons[face.index] = problem.reason
            elif _is_recognised(face, self.candidates[face.index].person, last):
                reasons[face.index] = "STILL_RECOGNISED"
            elif matches(face.latent.embedding, self.admission.protected):  # the stranger, by chance
                reasons[face.index] = ProtectedPersonError.reason
        return reasons

    def _job(self, faces: Sequence[FaceToRender], done: Sequence[RenderedFace]) -> SynthesisJob:
        hidden = [
            Shape.over_face(f.detection) for f in self.detected if self.outcomes[f.index].action == "hidden"
        ]
        return SynthesisJob(
            faces,
            self.options.output,
            self.photo,
            composite=True,
            replace_eyes=True,
            hidden=[*hidden, *map(Shape.over_box, self.policy.boxes)],
            hiding=self.policy.hiding,
            cut_out=len(faces) > 1,  # one that passes may have to wait for another
            done=tuple(done),
        )
