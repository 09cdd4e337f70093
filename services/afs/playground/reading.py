"""What the page knows of a photo or a video once it has been read: how it looks, and where its faces are."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from afs.playground.job import Workspace
from afs.sdk.engine import Engine
from afs.sdk.inputs import Pick
from afs.sdk.results import Detection
from afs_models.errors import naming
from afs_models.latent import Latent
from afs_models.media import video_reader
from afs_models.media.encode import Format
from afs_models.media.photo import Photo

PREVIEW_SIDE = 2000  # pixels: the widest picture on the page, on a screen of double density
PHONE_SUFFIXES = (".heic", ".heif", ".avif")
STILL_SECONDS = (1, 2, 4, 8)  # after the first frame, to look for people; later ones are slow to reach


@dataclass(frozen=True, eq=False)
class Reading:
    name: str
    photo: Path  # or one frame of the video
    preview: Path  # upright, and in a format that every browser shows
    size: tuple[int, int]
    faces: list[Detection]
    format: Format  # for a result that is pasted into it
    video: Path | None = None
    latents: dict[int, Latent] = field(default_factory=dict, repr=False)

    @property
    def usable(self) -> list[int]:
        """The faces that can be swapped, largest first."""
        return [face.index for face in self.faces if not face.problem]

    def pick(self, face: int) -> Pick:
        return Pick(self.photo, self.faces[face])


@dataclass(frozen=True)
class ChosenFace:
    reading: Reading
    index: int

    @property
    def detection(self) -> Detection:
        return self.reading.faces[self.index]

    def latent(self, engine: Engine) -> Latent:
        """Inverted once, however often a slider moves."""
        if self.index not in (latents := self.reading.latents):
            latents[self.index] = engine.invert(self.reading.photo, face=self.detection)
        return latents[self.index]


def read_photo(work: Workspace, name: str, path: Path) -> Reading:
    with naming(name):
        photo = Photo.decode(path.read_bytes())
    lossy = photo.lossy or name.lower().endswith(PHONE_SUFFIXES)
    format: Format = "jpeg" if lossy and not photo.is_transparent else "png"
    size = photo.pixels.shape[1], photo.pixels.shape[0]
    return Reading(name, path, _preview(photo, work.folder), size, work.engine.detect(path), format)


def read_video(work: Workspace, name: str, path: Path) -> Reading:
    """People are chosen on a still: the early frame with the most faces that can be swapped."""
    with naming(name):
        seen = [(still, work.engine.detect(still)) for still in _stills(path)]
    still, faces = max(seen, key=lambda pair: sum(not face.problem for face in pair[1]))
    still.save(photo := work.folder / "still.png", compress_level=1)
    return Reading(name, photo, _preview(Photo.of(still), work.folder), still.size, faces, "png", path)


def _stills(path: Path) -> Iterator[Image.Image]:
    with path.open("rb") as file:
        frames = video_reader.read(file).frames()
        first = next(frames)
        yield Image.fromarray(first.pixels)
        for second in STILL_SECONDS:
            if frame := next((frame for frame in frames if frame.time >= first.time + second), None):
                yield Image.fromarray(frame.pixels)


def _preview(photo: Photo, folder: Path) -> Path:
    image, path = photo.image(), folder / ("preview.png" if photo.alpha else "preview.jpg")
    image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    image.save(path, quality=92, icc_profile=photo.profile)
    return path
