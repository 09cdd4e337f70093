"""Replaces every face in a photo with a stranger's, and hides those that cannot be replaced."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from afs_models.arithmetic import Form
from afs_models.faces.matching import SAME_PERSON, distances, matches
from afs_models.geometry.landmarks import mesh_square
from afs_models.latent import EMBEDDING, Embedding
from afs_models.media.source import PhotoSource
from afs_models.operations.admission import Admission
from afs_models.operations.options import Options
from afs_models.operations.strangers import choose_stranger
from afs_models.stages.jobs import (
    FaceToRender,
    InversionJob,
    InvertedFace,
    Sample,
    Stages,
    Synthesised,
    SynthesisJob,
)

# An anonymous identity is some of a stranger's, less some of the person's own, since hair and outline
# still speak for it. The first blend is as strong as a real identity, and so the most natural.
DISGUISES = ((0.85, -0.25), (1.1, -0.45), (1.35, -0.65))
DISGUISED = 0.66  # the least distance from the person: dlib's 0.6, and room for another crop of the face


@dataclass(frozen=True)
class Alias:
    """Who a person becomes, for as long as the caller passes it back."""

    person: Embedding = field(repr=False)
    seed: int


async def anonymize(
    admission: Admission, photo: PhotoSource, known: Sequence[Alias], options: Options
) -> tuple[Synthesised, list[Alias]]:
    """Also returns the aliases of people not yet `known`."""
    options.need_afs("anonymize")
    stages, aliases = admission.stages, list(known)
    [inverted] = await stages.invert([InversionJob(photo, "all", lenient=True)])
    hidden, cast = list(inverted.unclear), []
    for face in inverted.faces:
        if matches(face.latent.embedding, admission.protected):
            hidden.append(face.square)
        else:
            cast.append((face, await _alias(stages, face, aliases)))

    disguised: dict[int, FaceToRender] = {}
    for blend in (*DISGUISES, None):  # stronger each time for a face that is still recognised; last, hidden
        for face, alias in cast:
            if blend:
                disguised[face.index] = await _disguise(stages, face, alias, blend)
            else:
                del disguised[face.index]
                hidden.append(mesh_square(face.mesh))
        job = SynthesisJob(
            [*disguised.values()], options.output, photo, composite=True, replace_eyes=True, hidden=hidden
        )
        result = await admission.synthesise(job)
        seen = {face.index: face.latent.embedding for face in result.faces}
        cast = [(f, alias) for f, alias in cast if matches(seen.get(f.index), _person(f)[None], DISGUISED)]
        if not cast:
            break
    return result, aliases[len(known) :]


async def _alias(stages: Stages, face: InvertedFace, aliases: list[Alias]) -> Alias:
    """The person's alias, which is added to `aliases` if they are new."""
    people = np.array([alias.person for alias in aliases], np.float32).reshape(-1, EMBEDDING)
    apart = distances(_person(face), people)
    if len(apart) and apart.min() < SAME_PERSON:
        return aliases[int(apart.argmin())]
    aliases.append(Alias(_person(face), await choose_stranger(stages, face.latent.code)))
    return aliases[-1]


async def _disguise(stages: Stages, face: InvertedFace, alias: Alias, blend: Sequence[float]) -> FaceToRender:
    [stranger], own = await stages.style([Sample(alias.seed, truncation=1)]), face.latent.code
    [code] = await stages.style([Form([(blend[0], stranger), (blend[1], own)], [(1, own)])])
    return FaceToRender(code, face)


def _person(face: InvertedFace) -> Embedding:
    assert face.latent.embedding is not None, "inversion recognises every face"
    return face.latent.embedding
