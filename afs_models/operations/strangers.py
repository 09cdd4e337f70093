"""Chooses the identity that replaces a person's, among faces that do not exist."""

import secrets

import numpy as np
from numpy.typing import NDArray

from afs_models.arithmetic import Form, Move
from afs_models.latent import SEEDS, Code
from afs_models.stages.jobs import Sample, Stages

CANDIDATES = 32  # sampled for each person, of whom one is kept
MATCHED_DIRECTIONS = 3  # the widest of the identity space, which between them hold sex and age
# What one deviation along those costs, against the cosine along all the others. The cosines of 32
# candidates span about 0.6, so a stranger two deviations further away, such as a child, is never chosen.
MISMATCH_COST = 0.3

Vectors = NDArray[np.float32]  # (count, 17 * 512)


async def choose_stranger(stages: Stages, code: Code) -> int:
    """The seed of an identity that is unlike `code`'s, and cannot be guessed.

    It is alike in sex and age, so that it suits the hair and the body.
    """
    seeds = [secrets.randbelow(SEEDS) for _ in range(CANDIDATES)]
    candidates = await stages.style([Sample(seed, truncation=1) for seed in seeds])
    steps = [Form(moves=[Move("identity", index, 1)]) for index in range(MATCHED_DIRECTIONS)]
    directions = await _from_the_mean(stages, steps)
    identities = await _from_the_mean(stages, [Form([(1, w)]) for w in (code, *candidates)])
    return seeds[int(np.argmin(costs(identities[0], identities[1:], directions)))]


def costs(person: NDArray[np.float32], candidates: Vectors, directions: Vectors) -> NDArray[np.float32]:
    """Low for a candidate that is near the person along `directions`, and opposite along the rest."""
    own_traits, own_rest = _split(person[None], directions)
    traits, rest = _split(candidates, directions)
    cosines = (
        np.einsum("nd,d->n", rest, own_rest[0]) / np.linalg.norm(rest, axis=1) / np.linalg.norm(own_rest)
    )
    return np.asarray(cosines + MISMATCH_COST * np.linalg.norm(traits - own_traits, axis=1))


def _split(identities: Vectors, directions: Vectors) -> tuple[NDArray[np.float32], Vectors]:
    """Deviations along the orthogonal `directions`, and what is left without them."""
    deviations = np.einsum("nd,kd->nk", identities, directions) / np.square(directions).sum(1)
    return deviations, identities - np.einsum("nk,kd->nd", deviations, directions)


async def _from_the_mean(stages: Stages, forms: list[Form]) -> Vectors:
    """Each form's code less the mean face's, without the last row, which the generator does not draw."""
    mean, *codes = await stages.style([Form(), *forms])
    return np.array([(code - mean)[:-1].ravel() for code in codes])
