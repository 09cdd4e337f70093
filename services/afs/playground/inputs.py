"""The ways that a photo or a video comes to the page. Each is the job of reading it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

from afs.playground.job import Job, Workspace
from afs.playground.reading import Reading, read_photo, read_video
from afs.sdk.results import Result
from afs.sdk.transport import Progress
from afs_models import limits
from afs_models.errors import naming
from afs_models.media.photo import SUFFIXES, is_multi_frame, pixel_count
from afs_models.methods import VIDEO_SUFFIXES

ANIMATION_SUFFIXES = (".gif", ".webp", ".png")
ORIGINAL = "original"  # the file's name in its folder; no name that a visitor gives goes into a path
Receive = Callable[[Path, int, Progress], Awaitable[None]]  # has the browser send so many bytes to a path


class Input(Job[Reading]):
    name: str


@dataclass(frozen=True, eq=False)
class Upload(Input):
    """It is in the state from the moment that it is chosen, before any of its bytes are sent."""

    name: str
    size: int
    receive: Receive
    may_be_video: bool

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def _named_as_video(self) -> bool:
        return self.may_be_video and self.suffix not in SUFFIXES

    async def prepare(self, work: Workspace) -> None:
        limit = limits.VIDEO_BYTES if self._named_as_video else limits.PHOTO_BYTES
        with naming(self.name):
            limits.at_most(self.size, limit, "bytes")
            await self.receive(work.folder / ORIGINAL, self.size, work.progress)

    def run(self, work: Workspace) -> Reading:
        if not self._is_video(path := work.folder / ORIGINAL):
            return read_photo(work, self.name, path)
        suffix = self.suffix if self.suffix in (*VIDEO_SUFFIXES, *ANIMATION_SUFFIXES) else ".mp4"
        return read_video(work, self.name, path.rename(path.with_suffix(suffix)))

    def _is_video(self, path: Path) -> bool:
        """By its content. The name decides only which reader explains a file that neither can read."""
        may_be_animation = self.may_be_video and self.suffix in ANIMATION_SUFFIXES
        if not (may_be_animation or self._named_as_video):
            return False
        with path.open("rb") as file:
            start = file.read(limits.PHOTO_BYTES)
        return is_multi_frame(start) if may_be_animation else not pixel_count(start)


@dataclass(frozen=True)
class Generated(Input):
    """A face that does not exist."""

    seed: int

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"generated-{self.seed}"

    def run(self, work: Workspace) -> Reading:
        return _read_render(work, self.name, work.engine.sample(self.seed, format="jpeg"))


@dataclass(frozen=True)
class Stored(Input):
    """A stored face. It has no photo, so the generator's render stands in for one."""

    id: str
    name = "stored face"

    def run(self, work: Workspace) -> Reading:
        with naming(self.name):
            face = work.engine.get_face(self.id.strip())
            render = work.engine.edit(face, format="jpeg")
        reading = _read_render(work, face.name or self.name, render)
        reading.latents.update(dict.fromkeys(reading.usable, face.latent))
        return reading


def _read_render(work: Workspace, name: str, render: Result) -> Reading:
    (path := work.folder / ORIGINAL).write_bytes(render.data)
    return read_photo(work, name, path)
