"""The operations of the paper: each admits its inputs, evaluates a linear form, and renders it."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

import numpy as np

from afs_models import arithmetic, limits
from afs_models.arithmetic import Form, Move, NamedMove
from afs_models.errors import InvalidInputError, ProtectedPersonError, naming
from afs_models.faces.detection import checked_threshold
from afs_models.latent import SEEDS, Code, Embedding, Latent
from afs_models.media.source import PhotoSource
from afs_models.operations.admission import Admission, Admitted, Input, PhotoInput
from afs_models.operations.options import Options
from afs_models.operations.outcomes import Finished, Outcome, fault
from afs_models.packs.directions import checked_amounts, offset_of
from afs_models.safeguards.protection import ClearedCodes, Enrolled
from afs_models.stages.jobs import (
    DetectedFace,
    FaceToRender,
    InversionJob,
    InvertedFace,
    PhotoEdit,
    Sample,
    Stages,
    SynthesisJob,
)

Weighted = Sequence[tuple[Input, float]]
Identities = Sequence[tuple[float, Latent]]


class Pipeline:
    """Orders and checks the work of one call. No face gets past it that is in `protected`.

    Give all the pipelines of one pack the same `cleared`, or each will check a latent afresh.
    """

    def __init__(
        self, stages: Stages, space: str, protected: Enrolled, cleared: ClearedCodes | None = None
    ) -> None:
        self.stages, self.space = stages, space
        self.admission = Admission(stages, space, protected, cleared or ClearedCodes())

    async def mix(self, identities: Weighted, styles: Weighted, options: Options) -> Finished:
        """Eq. 5, of which a swap is the case of one and one."""
        if len(identities) > 1 or len(styles) > 1:
            options.need_afs("mix")
        alphas = arithmetic.normalised([weight for _, weight in identities], "identities")
        betas = arithmetic.normalised([weight for _, weight in styles], "styles")
        inputs = await self.admission.admit([face for face, _ in (*identities, *styles)], options.aligned)
        sources = [(a, face.only) for a, face in zip(alphas, inputs, strict=False)]
        targets = [(b, face) for b, face in zip(betas, inputs[len(alphas) :], strict=True) if b]
        if len(targets) == 1:
            return await self._swap([sources] * len(targets[0][1].latents), targets[0][1], options)
        blend = [(b * options.style_scale, face.only.code) for b, face in targets]
        [code] = await self.stages.style([Form(_scaled(sources, options), blend)])
        return _as_sources(await self._frame(code, _person(sources), options), {0: _person(sources)})

    async def swap_many(self, sources: Sequence[Input], target: PhotoInput, options: Options) -> Finished:
        """The target's choice lists a face for each source. All are chosen before any is changed."""
        if not options.composite or options.aligned:
            raise InvalidInputError("several faces need a photo that is pasted into, and is not aligned")
        *people, photo = await self.admission.admit([*sources, target], aligned=False)
        return await self._swap([[(1, person.only)] for person in people], photo, options, each_or_none=True)

    async def chain(
        self, source: Input, targets: Sequence[Input], options: Options
    ) -> AsyncIterator[Finished]:
        """Corollary 1: each swap's code is the next one's source. Likeness is to the first."""
        if not targets:
            raise InvalidInputError("a chain needs at least one target")
        if options.scaled:
            raise InvalidInputError("a chain takes no scales, as they would compound")
        if options.landmarks is not None:
            raise InvalidInputError("landmarks are of one pair of faces, so a chain takes none")
        latent = await self.latent(source, options.aligned)
        for target in targets:
            [admitted] = await self.admission.admit([target], options.aligned)
            step = await self._swap([[(1, latent)]] * len(admitted.latents), admitted, options)
            latent = Latent(step.result.faces[0].latent.code, self.space, latent.embedding)
            yield step

    async def decompose(self, face: Input, options: Options) -> list[Finished]:
        """Figure 3: the reconstruction, the identity picture and the style picture."""
        options.need_afs("decompose")
        latent = await self.latent(face, options.aligned)
        parts = await self.stages.style([Form([(1, latent.code)]), Form((), [(1, latent.code)])])
        return [await self._frame(code, latent.embedding, options) for code in (latent.code, *parts)]

    async def edit(self, face: Input, moves: Sequence[Move | NamedMove], options: Options) -> Finished:
        """Figures 11 and 12 draw the whole frame. With a named move, a photo's edit is pasted into it."""
        options.need_afs("edit")
        options.need_whole("an edit")
        limits.at_most(len(moves), limits.TERMS, "moves")
        components = [move for move in moves if isinstance(move, Move)]
        for move in components:
            arithmetic.bounded(move.sigmas, "a move")
        amounts = checked_amounts([move for move in moves if isinstance(move, NamedMove)], self.space)
        [target] = await self.admission.admit([face], options.aligned)
        pasted = bool(amounts and options.composite and target.photo)
        # A photo's own head is turned, since the generator's turned face is a little less like the person.
        turn = {angle: amounts.pop(angle, 0) for angle in ("yaw", "pitch") if pasted}
        latents = target.latents if pasted else [target.only]
        forms = [
            Form(_scaled([(1, w)], options), [(options.style_scale, w.code)], components) for w in latents
        ]
        codes = [code + offset_of(amounts) for code in await self.stages.style(forms)]
        if not pasted:
            person = target.only.embedding
            return _as_sources(await self._frame(codes[0], person, options), {0: person})
        faces = [FaceToRender(code, own, own.person) for code, own in zip(codes, target.faces, strict=True)]
        edit = PhotoEdit(
            turn["yaw"], turn["pitch"], offset_of(turn), keep_mouth=not (components or amounts.get("smile"))
        )
        return await self._pasted(SynthesisJob(faces, options.output, target.photo, True, edit=edit), target)

    async def sample(self, sample: Sample, options: Options) -> Finished:
        options.need_afs("sample")
        if not (0 <= sample.seed < SEEDS and 0 <= sample.truncation <= 1):
            raise InvalidInputError(f"a seed is from 0 to {SEEDS - 1}, and a truncation from 0 to 1")
        [code] = await self.stages.style([sample])
        return await self._frame(code, None, options)

    async def detect(self, photo: PhotoSource, threshold: float) -> Sequence[DetectedFace]:
        job = InversionJob(photo, survey="detect", threshold=checked_threshold(threshold))
        return (await self.stages.invert([job]))[0].detected

    async def invert(self, photo: PhotoInput, aligned: bool) -> Sequence[InvertedFace]:
        return (await self.admission.admit([photo], aligned))[0].faces

    async def latent(self, face: Input, aligned: bool) -> Latent:
        return (await self.admission.admit([face], aligned))[0].only

    async def _swap(
        self, sources: Sequence[Identities], target: Admitted, options: Options, each_or_none: bool = False
    ) -> Finished:
        """`sources` has an item for each of the target's faces."""
        composite = options.composite and target.photo is not None
        if not composite:
            options.need_no_photo()
        pairs = list(zip(sources, target.latents if composite else [target.only], strict=True))
        if options.method == "afs":  # Eq. 8
            forms = [Form(_scaled(who, options), [(options.style_scale, w.code)]) for who, w in pairs]
            codes, photo = await self.stages.style(forms), target.photo if composite else None
        else:  # HiRes has no h: its renderer moves the source's code, and reads the target's photo
            codes, photo = [who[0][1].code for who in sources], target.photo
        faces = [
            FaceToRender(code, target.faces[n] if photo else None, _person(sources[n]))
            for n, code in enumerate(codes)
        ]
        job = SynthesisJob(faces, options.output, photo, composite, options.method, options.landmarks)
        if composite:
            return await self._pasted(replace(job, restraint=options.restraint), target, each_or_none)
        return _as_sources(Finished(await self.admission.synthesise(job)), {0: faces[0].source})

    async def _pasted(self, job: SynthesisJob, target: Admitted, each_or_none: bool = False) -> Finished:
        """Make the picture again without any face that came out badly. If none is left, say why."""
        assert job.photo, "a job that composites has a photo"
        label, meant = job.photo.label, target.detected
        reasons = {face.index: face.problem.reason for face in meant if face.problem}
        reasons |= dict.fromkeys(target.protected, ProtectedPersonError.reason)
        while True:
            result = await self.admission.synthesise(job)
            faults = {face.index: problem for face in result.faces if (problem := fault(face))}
            if not faults:
                break
            reasons |= {index: problem.reason for index, problem in faults.items()}
            job = replace(job, faces=[f for f in job.faces if f.target and f.target.index not in faults])
            if each_or_none or not job.faces:
                with naming(label):
                    raise faults[min(faults)].about(min(faults) if len(meant) > 1 else None)
        outcomes = [
            Outcome.of(face, "skipped", reasons[face.index])
            if face.index in reasons
            else Outcome.of(face, "swapped")
            for face in meant
        ]
        return _as_sources(
            Finished(result, outcomes), {f.target.index: f.source for f in job.faces if f.target}
        )

    async def _frame(self, code: Code, source: Embedding | None, options: Options) -> Finished:
        options.need_no_photo()
        job = SynthesisJob([FaceToRender(code, None, source)], options.output)
        return Finished(await self.admission.synthesise(job))


def _as_sources(finished: Finished, people: dict[int, Embedding | None]) -> Finished:
    """Each face's latent stands for its source, or a later swap from it would be scored against itself."""
    faces = list(finished.result.faces)
    for n, face in enumerate(faces):
        if (person := people[face.index]) is not None:
            faces[n] = replace(face, latent=replace(face.latent, embedding=person))
    return replace(finished, result=replace(finished.result, faces=faces))


def _scaled(sources: Identities, options: Options) -> arithmetic.Terms:
    return [(alpha * options.identity_scale, latent.code) for alpha, latent in sources]


def _person(sources: Identities) -> Embedding | None:
    known = [alpha * latent.embedding for alpha, latent in sources if latent.embedding is not None]
    return np.sum(known, 0, np.float32) if len(known) == len(sources) else None
