"""The first pass: screens a video, finds its cuts, and records who is where in each frame."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass

import cv2
import numpy as np

from afs_models.geometry.square import Pixels
from afs_models.media.video_frame import ShownFrame
from afs_models.video.background import Submit
from afs_models.video.jobs import FrameToTrack, Scan, TrackedFace, TrackingJob, VideoStages
from afs_models.video.people import Linker
from afs_models.video.stretches import stretches
from afs_models.video.timeline import Appearance, Moment, Timeline

# Seconds between the slower steps, which also run at cuts.
SCREEN_INTERVAL = 0.45  # so that frames' own times still leave it twice a second
SEARCH_INTERVAL, THOROUGH_SEARCH_INTERVAL = 4, 0.5  # for faces too small or too tilted for a glance
CUT = 8.0  # the mean change of a thumbnail, in levels. Talking and gesturing stay under 4


class Clock:
    """Due once in each interval, at the first time that it is asked."""

    def __init__(self, interval: float) -> None:
        self.interval, self._last = interval, -np.inf

    def is_due(self, time: float) -> bool:
        before, self._last = self._last, time // self.interval
        return before != self._last


class Cuts:
    def __init__(self) -> None:
        self._thumbnail: Pixels | None = None

    def is_cut(self, frame: ShownFrame) -> bool:
        """Asked of each frame in turn. The first is one, and so is each of a very fast pan."""
        step = max(len(frame.pixels) // 128, 1)
        thumbnail = cv2.resize(frame.pixels[::step, ::step], (32, 32), interpolation=cv2.INTER_AREA)
        before, self._thumbnail = self._thumbnail, np.asarray(thumbnail)
        return before is None or bool(cv2.absdiff(before, thumbnail).mean() > CUT)


@dataclass(frozen=True, repr=False)
class Survey:
    stages: VideoStages
    submit: Submit
    timeline: Timeline
    linker: Linker
    threshold: float
    thorough: bool  # detect in every frame and search often, as no face may be missed

    def watch(self, frames: Iterable[ShownFrame]) -> None:
        """Each stretch starts from the faces of the last, so one is tracked while the next is decoded."""
        running: Future[list[TrackedFace]] | None = None
        for shot, stretch in self._planned(frames):
            before = running.result() if running else []
            running = self.submit(self._track(TrackingJob(stretch, before, self.threshold), shot))
        if running:
            running.result()

    def _planned(self, frames: Iterable[ShownFrame]) -> Iterator[tuple[int, list[FrameToTrack]]]:
        """Each stretch with its shot. Faces are detected and recognised at a cut, and at a stretch's end."""
        cuts, starts, shot = Cuts(), set[int](), 0
        screening = Clock(SCREEN_INTERVAL)
        searching = Clock(THOROUGH_SEARCH_INTERVAL if self.thorough else SEARCH_INTERVAL)

        def starts_shot(frame: ShownFrame) -> bool:
            if cut := cuts.is_cut(frame):
                starts.add(frame.number)
            return cut

        for stretch in stretches(frames, starts_shot):
            planned = []
            for frame in stretch:
                cut, last = frame.number in starts, frame is stretch[-1]
                scan: Scan | None = "glance" if cut or last or self.thorough else None
                panning = cut and frame.number - 1 in starts and not self.thorough
                if (cut or last) and (searching.is_due(frame.time) or (cut and not panning)):
                    scan = "search"
                screen = screening.is_due(frame.time) or cut
                planned.append(FrameToTrack(frame.pixels, frame.time, cut, scan, cut or last, screen))
                shot += cut
            yield shot, planned

    async def _track(self, job: TrackingJob, shot: int) -> list[TrackedFace]:
        """Returns the last frame's faces."""
        tracked = await self.stages.track(job)
        for frame, faces in zip(job.frames, tracked, strict=True):
            known = len(self.linker.tracks)
            tracks = zip(faces, self.linker.link(faces, frame.cut), strict=True)
            appearances = [_appearance(face, track, track >= known, frame.time) for face, track in tracks]
            self.timeline.append(Moment(frame.time, shot, appearances))
        return tracked[-1]


def _appearance(face: TrackedFace, track: int, first: bool, time: float) -> Appearance:
    is_key = face.key and (first or face.key.time == time)
    code = face.code.astype(np.float16) if is_key and face.code is not None else None
    mesh = None if face.fitted.problem else face.fitted.mesh
    return Appearance(track, face.fitted.detection, mesh, face.others, face.embedding, code)
