"""The way in and the way out for every face. None gets past that is protected."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from afs_models.errors import InvalidInputError, SpaceMismatchError
from afs_models.faces.choose import Choice, OneFace, Place
from afs_models.faces.matching import matches
from afs_models.geometry.square import Points
from afs_models.latent import Embedding, Latent
from afs_models.media.source import PhotoArray, PhotoSource
from afs_models.safeguards.protection import ClearedCodes, Enrolled, refuse_protected
from afs_models.spaces import carries_over
from afs_models.stages.jobs import (
    DetectedFace,
    FaceToRender,
    InversionJob,
    Inverted,
    InvertedFace,
    Stages,
    Synthesised,
    SynthesisJob,
)


@dataclass(frozen=True)
class PhotoInput:
    """`choice` is a place, a photo of the person to look for, a list of those, or None for the largest."""

    photo: PhotoSource
    choice: Place | PhotoSource | list[Place | PhotoSource] | Literal["all"] | None = None
    meshes: Sequence[Points] | None = field(default=None, repr=False)  # from a tracker, in place of detection


@dataclass(frozen=True)
class LatentInput:
    latent: Latent
    label: str


Input = PhotoInput | LatentInput


@dataclass(frozen=True)
class Admitted:
    """An input's latents, in this pack's space. Those of a photo come with their faces."""

    latents: list[Latent]
    photo: PhotoSource | None = None
    faces: Sequence[InvertedFace] = ()
    detected: Sequence[DetectedFace] = ()  # those that the caller meant, even if they cannot be swapped
    protected: Sequence[int] = ()  # the indices of those that were left out of "all" for that reason

    @property
    def only(self) -> Latent:
        if len(self.latents) > 1:
            raise InvalidInputError("all faces can be chosen only in the photo that is swapped into")
        return self.latents[0]


@dataclass(frozen=True)
class Admission:
    stages: Stages
    space: str
    protected: Enrolled = field(repr=False)
    cleared: ClearedCodes

    async def admit(self, inputs: Sequence[Input], aligned: bool) -> list[Admitted]:
        latents = iter([await self._latent(face) for face in inputs if isinstance(face, LatentInput)])
        photos = iter(await self._photos([face for face in inputs if isinstance(face, PhotoInput)], aligned))
        return [next(latents if isinstance(face, LatentInput) else photos) for face in inputs]

    async def synthesise(self, job: SynthesisJob) -> Synthesised:
        [result] = await self.stages.synthesise([job])
        for face in result.faces:  # a mix or an edit of others can still arrive at someone
            refuse_protected(face.latent.embedding, self.protected, "the result")
        return result

    async def _photos(self, inputs: Sequence[PhotoInput], aligned: bool) -> list[Admitted]:
        jobs = [await self._job(photo, aligned) for photo in inputs]
        results = await self.stages.invert(jobs)
        return [self._admitted(job, inverted) for job, inverted in zip(jobs, results, strict=True)]

    def _admitted(self, job: InversionJob, inverted: Inverted) -> Admitted:
        """A protected person is refused, but is only left out of all the faces, if there are others."""
        every = isinstance(job.choice, str) and not job.aligned
        protected = [face.index for face in inverted.faces if every and matches(face.person, self.protected)]
        faces = [face for face in inverted.faces if face.index not in protected] or inverted.faces
        for face in faces:
            refuse_protected(face.person, self.protected, job.photo.label)
            self.cleared.add(face.latent.code, self.protected)  # it is worth no more than its photo
        meant = inverted.detected if every else [inverted.detected[face.index] for face in faces]
        return Admitted([face.latent for face in faces], job.photo, faces, meant, protected)

    async def _job(self, given: PhotoInput, aligned: bool) -> InversionJob:
        choice: Choice
        if isinstance(given.choice, list):
            choice = [await self._one_face(one) for one in given.choice]
        elif isinstance(given.choice, PhotoSource):
            choice = await self._one_face(given.choice)
        else:
            choice = given.choice
        return InversionJob(given.photo, choice, aligned, meshes=given.meshes)

    async def _one_face(self, choice: Place | PhotoSource) -> OneFace:
        if not isinstance(choice, PhotoSource):
            return choice
        [reference] = await self.stages.invert([InversionJob(choice)])
        return reference.faces[0].person

    async def _latent(self, given: LatentInput) -> Admitted:
        refuse_protected(given.latent.embedding, self.protected, given.label)
        latent = await self._in_our_space(given.latent, given.label)
        if not self.cleared.holds(latent.code, self.protected):
            # A caller can forge the embedding or leave it out, so look at the face itself.
            refuse_protected(await _rendered_embedding(self.stages, latent), self.protected, given.label)
            self.cleared.add(latent.code, self.protected)
        return Admitted([latent])

    async def _in_our_space(self, latent: Latent, label: str) -> Latent:
        """Every latent that a caller gives or names passes here."""
        if carries_over(latent.space, self.space):
            [drawn] = await self.stages.synthesise([SynthesisJob([FaceToRender(latent.code)], "arrays")])
            assert drawn.pixels is not None, "arrays were asked for"
            # The stored embedding knows the person better than an old encoder's picture of them does.
            person = drawn.faces[0].latent.embedding if latent.embedding is None else latent.embedding
            job = InversionJob(PhotoArray(drawn.pixels, label), aligned=True, embedding=person)
            [inverted] = await self.stages.invert([job])
            return Latent(inverted.faces[0].latent.code, self.space, latent.embedding)
        if latent.space not in ("", self.space):
            raise SpaceMismatchError(
                f"{label}: the latent is of the space {latent.space}, and this pack's "
                f"is {self.space}; invert its photo again, or use the pack that made it"
            )
        return Latent(latent.code, self.space, latent.embedding)


async def enrolment(stages: Stages, photos: Sequence[PhotoSource]) -> list[Embedding]:
    """What to protect a person by: each photo, and its reconstruction, which latents resemble more."""
    latents = [seen.faces[0].latent for seen in await stages.invert([InversionJob(p) for p in photos])]
    embeddings = [latent.embedding for latent in latents]
    embeddings += [await _rendered_embedding(stages, latent) for latent in latents]
    return [embedding for embedding in embeddings if embedding is not None]


async def _rendered_embedding(stages: Stages, latent: Latent) -> Embedding | None:
    [rendered] = await stages.synthesise([SynthesisJob([FaceToRender(latent.code)], "faces")])
    return rendered.faces[0].latent.embedding
