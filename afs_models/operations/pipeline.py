"""The operations of AFS, written once against a protocol of stages."""

import secrets
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from afs_models import arithmetic, limits
from afs_models.arithmetic import Form, Move
from afs_models.errors import InvalidInputError, SpaceMismatchError
from afs_models.geometry.square import Points
from afs_models.latent import Code, Embedding, Latent
from afs_models.methods import POINTS_FRAME, Method
from afs_models.safeguards.protection import Enrolled, matches, refuse_protected
from afs_models.stages.jobs import (
    Draw,
    Drawing,
    Found,
    HiResJob,
    InversionJob,
    Inverted,
    Output,
    PhotoFile,
    Rendering,
    StyleJob,
    SynthesisJob,
)

SEEDS = 2**32
# An anonymous identity is some of a stranger's, less some of the person's own, since hair and outline
# still speak for it. The first blend is as strong as a real identity, and so the most natural.
DISGUISES = ((0.85, -0.25), (1.1, -0.45), (1.35, -0.65))
STRANGERS = 32  # drawn for each person, of whom one is kept


class Stages(Protocol):
    async def invert(self, jobs: Sequence[InversionJob]) -> list[Inverted]: ...
    async def style(self, jobs: Sequence[StyleJob]) -> list[Code]: ...
    async def synthesise(self, jobs: Sequence[SynthesisJob | HiResJob]) -> list[Rendering]: ...


@dataclass(frozen=True)
class PhotoInput:
    """`choice` is a rank by size, a photo of the person to look for, or None for the largest."""

    file: PhotoFile
    choice: int | Literal["all"] | PhotoFile | None = None


@dataclass(frozen=True)
class LatentInput:
    latent: Latent
    label: str


Input = PhotoInput | LatentInput
Weighted = Sequence[tuple[Input, float]]


@dataclass(frozen=True)
class Options:
    aligned: bool = False
    composite: bool = True
    identity_scale: float = 1
    style_scale: float = 1
    output: Output = field(default_factory=Output)
    method: Method = "afs"
    landmarks: Points | None = field(default=None, repr=False)  # (2, 106, 2): the source's, the target's

    def __post_init__(self) -> None:
        arithmetic.bounded(self.identity_scale, "the identity scale")
        arithmetic.bounded(self.style_scale, "the style scale")
        if self.scaled:
            self.need_afs("scale")
        if self.landmarks is not None:
            if self.method != "hires" or not self.aligned:
                raise InvalidInputError("landmarks are for the method hires, on aligned photos")
            if not ((self.landmarks >= 0) & (self.landmarks < POINTS_FRAME)).all():
                raise InvalidInputError(f"landmarks must lie inside a frame of {POINTS_FRAME} px")

    @property
    def scaled(self) -> bool:
        return (self.identity_scale, self.style_scale) != (1, 1)

    def need_afs(self, operation: str) -> None:
        if self.method != "afs":
            raise InvalidInputError(f"the method {self.method} cannot {operation}; use the method afs")


@dataclass(frozen=True)
class Alias:
    """Who a person becomes, for as long as the caller passes it back."""

    person: Embedding = field(repr=False)
    seed: int


@dataclass(frozen=True)
class _Resolved:
    latents: list[Latent]
    file: PhotoFile | None = None
    places: Sequence[Found] = ()

    @property
    def only(self) -> Latent:
        if len(self.latents) > 1:
            raise InvalidInputError("all faces can be chosen only in the photo that is swapped into")
        return self.latents[0]


Identities = Sequence[tuple[float, Latent]]


class Pipeline:
    """Orders and checks the work. No face gets past it that is in `protected`."""

    def __init__(self, stages: Stages, space: str, protected: Enrolled) -> None:
        self.stages, self.space, self.protected = stages, space, protected

    async def mix(self, identities: Weighted, styles: Weighted, options: Options) -> Rendering:
        """Eq. 5, of which a swap is the case of one and one."""
        if len(identities) > 1 or len(styles) > 1:
            options.need_afs("mix")
        alphas = arithmetic.normalised([weight for _, weight in identities], "identities")
        betas = arithmetic.normalised([weight for _, weight in styles], "styles")
        inputs = await self._resolve([face for face, _ in (*identities, *styles)], options.aligned)
        sources = [(a, face.only) for a, face in zip(alphas, inputs, strict=False)]
        targets = [(b, face) for b, face in zip(betas, inputs[len(alphas) :], strict=True) if b]
        if len(targets) == 1:
            return await self._swap(sources, targets[0][1], options)
        blend = [(b * options.style_scale, face.only.code) for b, face in targets]
        [code] = await self.stages.style([Form(_scaled(sources, options), blend)])
        return await self._render(SynthesisJob([Drawing(code, None, _person(sources))], options.output))

    async def chain(
        self, source: Input, targets: Sequence[Input], options: Options
    ) -> AsyncIterator[Rendering]:
        """Corollary 1: each swap's code is the next one's source. Likeness is to the first."""
        if not targets:
            raise InvalidInputError("a chain needs at least one target")
        if options.scaled:
            raise InvalidInputError("a chain takes no scales, as they would compound")
        if options.landmarks is not None:
            raise InvalidInputError("landmarks are of one pair of faces, so a chain takes none")
        latent = await self.latent(source, options.aligned)
        for target in targets:
            [resolved] = await self._resolve([target], options.aligned)
            rendering = await self._swap([(1, latent)], resolved, options)
            latent = Latent(rendering.faces[0].latent.code, self.space, latent.embedding)
            yield rendering

    async def decompose(self, face: Input, options: Options) -> list[Rendering]:
        """Figure 3: the reconstruction, the identity picture and the style picture."""
        options.need_afs("decompose")
        latent = await self.latent(face, options.aligned)
        parts = await self.stages.style([Form([(1, latent.code)]), Form((), [(1, latent.code)])])
        return [await self._frame(code, latent, options.output) for code in (latent.code, *parts)]

    async def edit(self, face: Input, moves: Sequence[Move], options: Options) -> Rendering:
        """Figures 11 and 12."""
        options.need_afs("edit")
        limits.at_most(len(moves), limits.TERMS, "moves")
        for move in moves:
            arithmetic.bounded(move.sigmas, "a move")
        latent = await self.latent(face, options.aligned)
        form = Form(_scaled([(1, latent)], options), [(options.style_scale, latent.code)], moves)
        [code] = await self.stages.style([form])
        return await self._frame(code, latent, options.output)

    async def sample(self, draw: Draw, options: Options) -> Rendering:
        options.need_afs("sample")
        if not (0 <= draw.seed < SEEDS and 0 <= draw.truncation <= 1):
            raise InvalidInputError(f"a seed is from 0 to {SEEDS - 1}, and a truncation from 0 to 1")
        [code] = await self.stages.style([draw])
        return await self._render(SynthesisJob([Drawing(code)], options.output))

    async def invert(self, photo: PhotoInput, aligned: bool) -> Sequence[Found]:
        return (await self._resolve([photo], aligned))[0].places

    async def latent(self, face: Input, aligned: bool) -> Latent:
        return (await self._resolve([face], aligned))[0].only

    async def anonymize(
        self, file: PhotoFile, known: Sequence[Alias], options: Options
    ) -> tuple[Rendering, list[Alias]]:
        """Replace or blur every face. Also returns the aliases of people not yet `known`."""
        options.need_afs("anonymize")
        [inverted] = await self.stages.invert([InversionJob(file, "all", lenient=True)])
        aliases, cast, hidden = list(known), [], list(inverted.unclear)
        for place in inverted.faces:
            person = place.latent.embedding
            if person is None or matches(person, self.protected):
                hidden.append(place.square)
                continue
            alias = min(aliases, key=lambda a: float(np.linalg.norm(a.person - person)), default=None)
            if alias is None or not matches(person, alias.person[None]):
                aliases.append(alias := Alias(person, await self._stranger(place.latent.code)))
            cast.append((place, alias))
        drawings: dict[int, Drawing] = {}
        for blend in DISGUISES:  # stronger each time, for any face that was still recognised, and so blurred
            for place, alias in cast:
                drawings[place.index] = await self._disguise(place, alias, blend)
            rendering = await self._render(SynthesisJob([*drawings.values()], options.output, file, hidden))
            done = {face.index for face in rendering.faces}
            if not (cast := [(place, alias) for place, alias in cast if place.index not in done]):
                break
        return rendering, aliases[len(known) :]

    async def _disguise(self, place: Found, alias: Alias, blend: Sequence[float]) -> Drawing:
        [stranger] = await self.stages.style([Draw(alias.seed, 1)])
        own = place.latent.code
        [code] = await self.stages.style([Form([(blend[0], stranger), (blend[1], own)], [(1, own)])])
        return Drawing(code, place)

    async def _stranger(self, code: Code) -> int:
        """The seed of an identity that is unlike `code`'s, and cannot be guessed.

        It is alike along the widest directions, sex and age, so that it suits the hair and body.
        """
        seeds = [secrets.randbelow(SEEDS) for _ in range(STRANGERS)]
        drawn = await self.stages.style([Draw(seed, 1) for seed in seeds])
        widest = [Form(moves=[Move("identity", index, 1)]) for index in range(2)]
        mean, *codes = await self.stages.style([Form(), *widest, *(Form([(1, w)]) for w in (code, *drawn))])
        axes, people = np.split(np.array([(w - mean)[:-1].ravel() for w in codes]), [len(widest)])
        sigmas = people @ axes.T / np.square(axes).sum(1)
        rest = people - sigmas @ axes
        likeness = rest[1:] @ rest[0] / np.linalg.norm(rest[1:], axis=1) / np.linalg.norm(rest[0])
        return seeds[int(np.argmin(likeness + 0.15 * np.linalg.norm(sigmas[1:] - sigmas[0], axis=1)))]

    async def _swap(self, sources: Identities, target: _Resolved, options: Options) -> Rendering:
        pasted = options.composite and target.file is not None
        latents = target.latents if pasted else [target.only]
        if options.method == "hires":
            if target.file is None:
                raise InvalidInputError(
                    "the method hires blends into a photo, so its target cannot be a latent"
                )
            job = HiResJob(
                sources[0][1], target.file, target.places, pasted, options.landmarks, options.output
            )
            return await self._render(job)
        forms = [Form(_scaled(sources, options), [(options.style_scale, w.code)]) for w in latents]
        drawings = [
            Drawing(code, target.places[n] if pasted else None, _person(sources))
            for n, code in enumerate(await self.stages.style(forms))
        ]
        return await self._render(SynthesisJob(drawings, options.output, target.file if pasted else None))

    async def _frame(self, code: Code, source: Latent, output: Output) -> Rendering:
        return await self._render(SynthesisJob([Drawing(code, None, source.embedding)], output))

    async def _render(self, job: SynthesisJob | HiResJob) -> Rendering:
        [rendering] = await self.stages.synthesise([job])
        for face in rendering.faces:  # a mix or an edit of others can still arrive at someone
            refuse_protected(face.latent.embedding, self.protected, "the result")
        return rendering

    async def _resolve(self, inputs: Sequence[Input], aligned: bool) -> list[_Resolved]:
        await self._admit([face for face in inputs if isinstance(face, LatentInput)])
        jobs = [await self._job(face, aligned) for face in inputs if isinstance(face, PhotoInput)]
        inverted, resolved = iter(await self.stages.invert(jobs)), []
        for face in inputs:
            if isinstance(face, LatentInput):
                resolved.append(_Resolved([face.latent]))
                continue
            places = next(inverted).faces
            for place in places:
                refuse_protected(place.latent.embedding, self.protected, face.file.label)
            resolved.append(_Resolved([place.latent for place in places], face.file, places))
        return resolved

    async def _job(self, photo: PhotoInput, aligned: bool) -> InversionJob:
        if not isinstance(photo.choice, PhotoFile):
            return InversionJob(photo.file, photo.choice, aligned)
        [reference] = await self.stages.invert([InversionJob(photo.choice)])
        return InversionJob(photo.file, reference.faces[0].latent.embedding, aligned)

    async def _admit(self, inputs: Sequence[LatentInput]) -> None:
        for face in inputs:
            if face.latent.space not in ("", self.space):
                raise SpaceMismatchError(
                    f"{face.label}: the latent is of the space {face.latent.space}, and this pack's "
                    f"is {self.space}; invert its photo again, or use the pack that made it"
                )
            refuse_protected(face.latent.embedding, self.protected, face.label)
        if len(self.protected):  # a caller can leave out the embedding, so look at the face itself
            jobs = [SynthesisJob([Drawing(face.latent.code)], None) for face in inputs]
            for face, seen in zip(inputs, await self.stages.synthesise(jobs), strict=True):
                refuse_protected(seen.faces[0].latent.embedding, self.protected, face.label)


async def enrolment(stages: Stages, photos: Sequence[PhotoFile]) -> list[Embedding]:
    """What to protect a person by: each photo, and its reconstruction, which latents resemble more."""
    latents = [seen.faces[0].latent for seen in await stages.invert([InversionJob(p) for p in photos])]
    drawn = await stages.synthesise([SynthesisJob([Drawing(latent.code)], None) for latent in latents])
    both = (*latents, *(rendering.faces[0].latent for rendering in drawn))
    return [latent.embedding for latent in both if latent.embedding is not None]


def _scaled(sources: Identities, options: Options) -> arithmetic.Terms:
    return [(alpha * options.identity_scale, latent.code) for alpha, latent in sources]


def _person(sources: Identities) -> Embedding | None:
    known = [alpha * latent.embedding for alpha, latent in sources if latent.embedding is not None]
    return np.sum(known, 0, np.float32) if len(known) == len(sources) else None
