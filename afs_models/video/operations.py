"""Swaps or anonymises a video file: one pass to learn who is where, and one to change the frames."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO

from afs_models import limits
from afs_models.errors import InvalidInputError, NoFaceError, ProtectedPersonError, naming
from afs_models.faces.detection import THRESHOLD
from afs_models.faces.matching import SAME_PERSON
from afs_models.media import video_reader, video_writer
from afs_models.media.credentials import Credentials
from afs_models.media.video_frame import ShownFrame
from afs_models.operations.disguises import Aliases
from afs_models.video.anonymising import Anonymising
from afs_models.video.background import Submit, background
from afs_models.video.drafts import Draft, Drafting, Role
from afs_models.video.jobs import VideoStages
from afs_models.video.people import Linker, People, Person, nearest
from afs_models.video.placing import Placing
from afs_models.video.survey import Survey
from afs_models.video.swapping import Swapping
from afs_models.video.tasks import Anonymize, Progress, Report, Swap, Task
from afs_models.video.timeline import Timeline
from afs_models.video.trials import Trials
from afs_models.video.verdicts import FrameCheck

SURVEY_SHARE = 0.25  # of the time, roughly
Finishing = Callable[[Iterable[Draft]], Iterator[tuple[ShownFrame, bool]]]


@dataclass(repr=False)
class Conversion:
    """One run of a task. It blocks, and an exception from `progress` stops it."""

    task: Task
    stages: VideoStages
    credentials: Credentials | None
    progress: Progress
    limited: bool = False  # to the length that a server takes
    written: int = 0  # frames so far
    _not_swapped: list[tuple[float, float]] = field(default_factory=list)

    def run(self, file: BinaryIO, output: BinaryIO) -> Report:
        task, operation = self.task, self.task.operation
        with naming(task.label), TemporaryFile() as scratch, background() as submit:
            video = video_reader.read(file)
            video_writer.check_writable(video, task.suffix, self.credentials)
            placing = self._survey(video, Timeline(scratch), submit)
            aliases = Aliases(self.stages, operation.aliases if isinstance(operation, Anonymize) else ())
            if isinstance(operation, Swap):
                roles, finishing = submit(self._swapping(operation, placing)).result()
            else:
                roles, finishing = self._anonymising(operation, video, placing, aliases, submit)
            drafting = Drafting(self.stages, submit, placing, roles, isinstance(operation, Anonymize))

            def edit(frames: Iterator[ShownFrame]) -> Iterator[ShownFrame]:
                return self._counted(finishing(drafting(frames)), placing.timeline)

            video_writer.rewrite(video, output, task.suffix, edit, self.credentials)
        return Report(self.written, len(placing.people.everyone), self._not_swapped, aliases.new)

    def _survey(self, video: video_reader.Video, timeline: Timeline, submit: Submit) -> Placing:
        operation, linker = self.task.operation, Linker(self.task.protected)
        threshold = operation.policy.threshold if isinstance(operation, Anonymize) else THRESHOLD
        thorough = isinstance(operation, Anonymize)
        Survey(self.stages, submit, timeline, linker, threshold, thorough).watch(self._read(video))
        return Placing(timeline, People(linker.tracks))

    def _read(self, video: video_reader.Video) -> Iterator[ShownFrame]:
        start = None
        for frame in video.frames():
            start = frame.time if start is None else start
            # By what the file states, and then by what it holds.
            seconds, count = max(video.seconds, frame.time - start), max(video.count, frame.number + 1)
            if self.limited:
                limits.at_most(seconds, limits.VIDEO_SECONDS, "seconds of video")
                limits.at_most(count, limits.VIDEO_FRAMES, "frames")
            if video.count:
                self.progress(SURVEY_SHARE * frame.number / count)
            else:
                self.progress(SURVEY_SHARE * (frame.time - start) / seconds if video.seconds else 0)
            yield frame

    def _read_again(self, video: video_reader.Video) -> Iterator[ShownFrame]:
        for frame in video.frames():
            self.progress(SURVEY_SHARE)  # which lets the caller stop
            yield frame

    async def _swapping(self, swap: Swap, placing: Placing) -> tuple[dict[Person, Role], Finishing]:
        roles, options = {}, swap.options
        for code, who in swap.sources:
            role = await Role.of(self.stages, [(options.identity_scale, code)], options.style_scale)
            for person in placing.people.chosen(who):
                if person in roles:
                    raise InvalidInputError("two sources are for one person")
                if person.protected:
                    raise ProtectedPersonError("the face matches a protected person")
                roles[person] = role
        return roles, Swapping(placing, roles, options.strength, self.task.protected)

    def _anonymising(
        self,
        anonymize: Anonymize,
        video: video_reader.Video,
        placing: Placing,
        aliases: Aliases,
        submit: Submit,
    ) -> tuple[dict[Person, Role], Finishing]:
        """Someone who is neither kept nor given a role is hidden throughout."""
        if not (anonymize.policy.boxes or placing.people.tracks):
            raise NoFaceError("no face was found")
        free = [person for person in placing.people.everyone if not person.protected]
        kept = {person: wanted for wanted in anonymize.keep if (person := nearest(wanted, free, SAME_PERSON))}
        check = FrameCheck(placing.people, self.task.protected)
        trials = Trials(self.stages, submit, placing, aliases, check, partial(self._read_again, video))
        roles = trials.roles(set(free) - kept.keys()) if anonymize.policy.mode == "swap" else {}
        return roles, Anonymising(placing, anonymize.policy, kept, check)

    def _counted(self, frames: Iterable[tuple[ShownFrame, bool]], timeline: Timeline) -> Iterator[ShownFrame]:
        start, missing = timeline[0].time, False
        for frame, missed in frames:
            if missed:
                since = self._not_swapped.pop()[0] if missing else frame.time - start
                self._not_swapped.append((since, frame.time - start))
            missing = missed
            yield frame
            self.written += 1
            self.progress(SURVEY_SHARE + (1 - SURVEY_SHARE) * self.written / len(timeline))
