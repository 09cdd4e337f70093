"""One face from several photos of a person."""

from collections.abc import Sequence

import numpy as np

from afs_models.faces.matching import LOOKS_LIKE, distances
from afs_models.latent import Embedding, Latent
from afs_models.operations.admission import Admission, Input, LatentInput, PhotoInput


async def average(admission: Admission, inputs: Sequence[Input], aligned: bool) -> tuple[Latent, list[str]]:
    """The mean latent, and a warning if the inputs seem to be of different people."""
    latents = [admitted.only for admitted in await admission.admit(inputs, aligned)]
    if len(latents) == 1:
        return latents[0], []
    known = [(face, w.embedding) for face, w in zip(inputs, latents, strict=True) if w.embedding is not None]
    embeddings = [embedding for _, embedding in known]
    person = np.mean(embeddings, 0) if embeddings else None
    mean = Latent(np.mean([latent.code for latent in latents], 0), admission.space, person)
    await admission.admit([LatentInput(mean, "the mean face")], aligned)  # it can arrive at someone protected
    if len(people := _people(embeddings)) < 2:
        return mean, []
    groups = "; ".join(", ".join(_label(known[n][0]) for n in person) for person in people)
    return mean, [f"the photos seem to show {len(people)} different people: {groups}"]


def _people(embeddings: Sequence[Embedding]) -> list[list[int]]:
    """Their positions, grouped so that each looks like at least one other of its group."""
    people: list[list[int]] = []
    for n, embedding in enumerate(embeddings):
        alike = distances(embedding, np.array(embeddings)) < LOOKS_LIKE
        joined = [member for person in people if alike[person].any() for member in person]
        people = [person for person in people if not alike[person].any()] + [sorted([*joined, n])]
    return sorted(people)


def _label(face: Input) -> str:
    return face.photo.label if isinstance(face, PhotoInput) else face.label
