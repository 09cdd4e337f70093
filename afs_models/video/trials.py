"""Chooses each person's disguise by trying it on a few of their frames, as it cannot change on the way."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

import numpy as np

from afs_models.latent import Code
from afs_models.media.video_frame import ShownFrame
from afs_models.operations.anonymize import MOST_RESEMBLANCE
from afs_models.operations.disguises import DISGUISES, Aliases, Blend, new_identity
from afs_models.video.background import Submit
from afs_models.video.drafts import Drafting, Role
from afs_models.video.jobs import VideoStages
from afs_models.video.people import Person
from afs_models.video.placing import Placing
from afs_models.video.verdicts import FrameCheck, Verdict, is_large_enough

TRIAL_FRAMES = 4  # of each person, spread over their time on screen
# Each try's blend, and whether it takes another stranger. A photo's first blend is left out, as a video needs
# room for its worst frame. On public portraits, another stranger moved the resemblance by up to 0.1.
TRIES = ((DISGUISES[1], False), (DISGUISES[2], False), (DISGUISES[2], True), (DISGUISES[2], True))


@dataclass(frozen=True, repr=False)
class Trials:
    stages: VideoStages
    submit: Submit
    placing: Placing
    aliases: Aliases
    check: FrameCheck
    frames: Callable[[], Iterable[ShownFrame]]  # decoded anew for each try, so that none is held in memory

    def roles(self, people: Collection[Person]) -> dict[Person, Role]:
        """For those of the `people` whom one of the tries disguises."""
        codes, waiting, chosen = self.placing.mean_codes(), self._trial_frames(people), {}
        for blend, recast in TRIES:
            roles = {p: self.submit(self._role(p, codes[p], blend, recast)).result() for p in waiting}
            for person, verdicts in self._verdicts(roles, waiting).items():
                if _passes(verdicts):
                    chosen[person] = roles[person]
                    del waiting[person]
        return chosen

    def _trial_frames(self, people: Collection[Person]) -> dict[Person, list[int]]:
        """The middle key of each equal part of a person's keys."""
        keys = defaultdict[Person, list[int]](list)
        for number in range(len(self.placing.timeline)):
            for person, face in self.placing.faces(number).items():
                if person in people and face.code is not None and is_large_enough(face):
                    keys[person].append(number)
        return {
            person: [int(part[len(part) // 2]) for part in np.array_split(own, min(len(own), TRIAL_FRAMES))]
            for person, own in keys.items()
        }

    async def _role(self, person: Person, code: Code, blend: Blend, recast: bool) -> Role:
        if recast:
            self.aliases.forget_new(person.embedding)
        seed = await self.aliases.seed(person.embedding, code)
        return await Role.of(self.stages, await new_identity(self.stages, code, seed, blend))

    def _verdicts(
        self, roles: Mapping[Person, Role], numbers: Mapping[Person, list[int]]
    ) -> dict[Person, list[Verdict]]:
        on_trial, verdicts = defaultdict[int, dict[Person, Role]](dict), defaultdict(list)
        for person, own in numbers.items():
            for number in own:
                on_trial[number][person] = roles[person]
        for frame in islice(self.frames(), max(on_trial, default=-1) + 1):
            if present := on_trial.get(frame.number):
                [draft] = Drafting(self.stages, self.submit, self.placing, present, anonymising=True)([frame])
                for person, pasted in draft.faces.items():
                    verdicts[person].append(self.check(pasted, self.placing.faces(frame.number)[person]))
        return verdicts


def _passes(verdicts: list[Verdict]) -> bool:
    """The mean is held to a stricter limit than a frame is, so that later frames seldom fall back to a blur.

    A frame in which the face was not replaced is hidden anyway, and says nothing about the disguise.
    """
    replaced = [verdict for verdict in verdicts if verdict.replaced]
    if not replaced or any(verdict.recognised for verdict in replaced):
        return False
    return fmean(verdict.resemblance for verdict in replaced) <= MOST_RESEMBLANCE
