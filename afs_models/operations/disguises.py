"""Gives each person one stranger, and makes the code that disguises them as that stranger."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from afs_models.arithmetic import Form, Terms
from afs_models.faces.matching import SAME_PERSON, distances
from afs_models.latent import Code, Embedding
from afs_models.operations.strangers import choose_stranger
from afs_models.stages.jobs import FaceToRender, InvertedFace, Sample, Stages

# An anonymous identity is some of a stranger's, less some of the person's own, since hair and outline
# still speak for it. The first blend is as strong as a real identity, and so the most natural.
DISGUISES = ((0.85, -0.4), (1.1, -0.55), (1.35, -0.7))
Blend = tuple[float, float]


@dataclass(frozen=True)
class Alias:
    """Who a person becomes, for as long as the caller passes it back."""

    person: Embedding = field(repr=False)
    seed: int


class Aliases:
    def __init__(self, stages: Stages, known: Sequence[Alias]) -> None:
        self.stages, self.known, self.new = stages, known, list[Alias]()

    async def seed(self, person: Embedding, code: Code) -> int:
        """Of the person's stranger, who is chosen now if they have none."""
        if aliases := [*self.known, *self.new]:
            apart = distances(person, np.array([alias.person for alias in aliases]))
            if apart.min() < SAME_PERSON:
                return aliases[int(apart.argmin())].seed
        self.new.append(Alias(person, await choose_stranger(self.stages, code)))
        return self.new[-1].seed

    def forget_new(self, person: Embedding) -> None:
        """So that they get another stranger. One that the caller knows is theirs for good."""
        self.new = [alias for alias in self.new if not np.array_equal(alias.person, person)]


async def new_identity(stages: Stages, own: Code, seed: int, blend: Blend) -> Terms:
    [stranger] = await stages.style([Sample(seed, truncation=1)])
    return [(blend[0], stranger), (blend[1], own)]


async def disguise(stages: Stages, face: InvertedFace, seed: int, blend: Blend) -> FaceToRender:
    own = face.latent.code
    [code] = await stages.style([Form(await new_identity(stages, own, seed, blend), [(1, own)])])
    return FaceToRender(code, face)
