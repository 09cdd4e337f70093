"""Swapping and anonymising a video file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Literal

import numpy as np

from afs_models.errors import InvalidInputError, NoFaceError, ProtectedPersonError, naming
from afs_models.faces.detection import THRESHOLD
from afs_models.faces.matching import LOOKS_LIKE, SAME_PERSON, distances
from afs_models.geometry.square import Pixels
from afs_models.latent import Embedding, Latent
from afs_models.media import video_reader, video_writer
from afs_models.media.video_frame import ShownFrame
from afs_models.operations.admission import Admission
from afs_models.operations.anonymize import Policy, people_to_keep
from afs_models.operations.disguises import DISGUISES
from afs_models.operations.strangers import choose_stranger
from afs_models.stages.direct import DirectStages
from afs_models.stages.jobs import Sample
from afs_models.video.editing import Editor, Role
from afs_models.video.survey import Person, Survey
from afs_models.video.tracks import Track

Who = int | Embedding | Literal["all"] | None  # a rank by time on screen, their looks, or the most seen
Progress = Callable[[float], object]  # is told the share that is done
SURVEY_SHARE = 0.25  # of the time, roughly
DISGUISE = DISGUISES[1]  # a photo's second try, as a video's identity cannot change on the way


@dataclass(frozen=True)
class VideoResult:
    frames: int
    people: int  # who were seen clearly
    not_swapped: list[tuple[float, float]]  # from and to, in seconds: a face was left, or else hidden


@dataclass(frozen=True)
class VideoJob:
    stages: DirectStages
    admission: Admission
    video: Path
    output: Path
    progress: Progress

    def swap(self, sources: Sequence[tuple[Latent, Who]]) -> VideoResult:
        survey = self._survey(THRESHOLD, thorough=False)
        with naming(str(self.video)):
            cast = [(person, source) for source, who in sources for person in _chosen(who, survey.people)]
            if len({person for person, _ in cast}) < len(cast):
                raise InvalidInputError("two sources are for one person")
            if any(person.protected for person, _ in cast):
                raise ProtectedPersonError("the face matches a protected person")
        roles = [Role(Track(person, survey.moments), [(1, source.code)]) for person, source in cast]
        editor = Editor(self.stages, self.admission.protected, survey.moments, roles)
        return self._write(survey, editor, editor.swap)

    async def anonymize(self, policy: Policy) -> VideoResult:
        agreed = await people_to_keep(self.admission, policy.keep)
        survey = self._survey(policy.threshold, thorough=True)
        if not (policy.boxes or any(moment.faces for moment in survey.moments)):
            raise NoFaceError(f"{self.video}: no face was found")
        free = [person for person in survey.people if not person.protected]
        kept = {person for embedding in agreed for person in _nearest(embedding, free, SAME_PERSON)}
        tracks = [Track(p, survey.moments) for p in free if p not in kept and policy.mode == "swap"]
        roles = [await self._stranger(track) for track in tracks if track.codes]
        editor = Editor(self.stages, self.admission.protected, survey.moments, roles)
        return self._write(survey, editor, partial(editor.anonymize, policy=policy, kept=kept))

    async def _stranger(self, track: Track) -> Role:
        own = track.mean_code
        [stranger] = self.stages.styles([Sample(await choose_stranger(self.stages, own), truncation=1)])
        return Role(track, [(DISGUISE[0], stranger), (DISGUISE[1], own)])

    def _survey(self, threshold: float, thorough: bool) -> Survey:
        survey = Survey(self.stages.inversion, self.admission.protected, threshold, thorough)
        with naming(str(self.video)):
            video_writer.check_writable(self.video, self.output, self.stages.synthesis.credentials)
            survey.watch(self._frames())
        return survey

    def _frames(self) -> Iterator[ShownFrame]:
        with video_reader.opened(self.video) as container:
            for frame in video_reader.frames(container):
                self.progress(SURVEY_SHARE * min(frame.time * 1e6 / (container.duration or np.inf), 1))
                yield frame

    def _write(self, survey: Survey, editor: Editor, edit: Callable[[int, Pixels], Pixels]) -> VideoResult:
        moments = survey.moments

        def change(number: int, frame: ShownFrame) -> Pixels:
            self.progress(SURVEY_SHARE + (1 - SURVEY_SHARE) * (number + 1) / len(moments))
            return edit(number, frame.pixels)

        with naming(str(self.video)):
            video_writer.rewrite(self.video, self.output, change, self.stages.synthesis.credentials)
        runs = groupby(enumerate(sorted(set(editor.missed))), lambda pair: pair[1] - pair[0])
        times = ([moments[number].time - moments[0].time for _, number in run] for _, run in runs)
        return VideoResult(len(moments), len(survey.people), [(run[0], run[-1]) for run in times])


def _chosen(who: Who, people: list[Person]) -> list[Person]:
    if not people:
        raise NoFaceError("no face was found that can be swapped")
    if isinstance(who, str):
        return people
    if isinstance(who, np.ndarray):
        if not (found := _nearest(who, people, LOOKS_LIKE)):
            raise NoFaceError("nobody looks like the reference")
        return found
    if not 0 <= (who or 0) < len(people):
        raise NoFaceError(f"there is no person {who}; its people are 0 to {len(people) - 1}")
    return [people[who or 0]]


def _nearest(embedding: Embedding, people: list[Person], within: float) -> list[Person]:
    """One person, or nobody."""
    apart = distances(embedding, np.array([person.embedding for person in people])) if people else [np.inf]
    return [people[int(np.argmin(apart))]] if np.min(apart) < within else []
