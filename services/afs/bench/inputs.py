"""The photos and the clip that are timed, all made from generated faces."""

import io
import math
from functools import cached_property
from pathlib import Path

from PIL import Image

from afs.errors import extra
from afs.sdk.engine import Engine

SOURCE_SEED, TARGET_SEED = 101, 102
CROWD, CROWD_COLUMNS, CROWD_CELL = 70, 10, 200  # people; their faces are about 110 px wide
CLIP_SIZE, CLIP_FRAMES, CLIP_RATE = (1280, 720), 100, 25


class Inputs:
    """Each is made when it is first asked for. Photos are JPEG files."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        self.engine, self.folder = engine, folder

    @cached_property
    def faces(self) -> list[Image.Image]:
        """The source's aligned frame, and the target's."""
        return [self.engine.sample(seed).image for seed in (SOURCE_SEED, TARGET_SEED)]

    @cached_property
    def aligned(self) -> list[bytes]:
        return [jpeg(face) for face in self.faces]

    @cached_property
    def portraits(self) -> list[bytes]:
        return [jpeg(portrait(face)) for face in self.faces]

    def target(self, width: int, height: int) -> bytes:
        return jpeg(portrait(self.faces[1], width, height))

    @cached_property
    def pair(self) -> bytes:
        return jpeg(grid(self.faces, columns=2, cell=800))

    @cached_property
    def crowd(self) -> bytes:
        faces = [self.engine.sample(seed, format="jpeg").image.reduce(4) for seed in range(CROWD)]
        return jpeg(grid(faces, CROWD_COLUMNS, CROWD_CELL))

    @cached_property
    def clip(self) -> Path:
        """H.264 of the target, who sways, since a still face would need fewer renders."""
        with extra("local"):
            import av

        path, still = self.folder / "clip.mp4", portrait(self.faces[1], *CLIP_SIZE)
        with av.open(path, "w") as file:
            video = file.add_stream("libx264", CLIP_RATE, {"preset": "veryfast"})
            video.width, video.height = CLIP_SIZE
            for number in range(CLIP_FRAMES):
                sway = math.sin(2 * number / CLIP_RATE)
                frame = still.rotate(5 * sway, translate=(round(30 * sway), 0), fillcolor="lightgrey")
                file.mux(video.encode(av.VideoFrame.from_image(frame)))
            file.mux(video.encode())
        return path


def portrait(face: Image.Image, width: int = 1350, height: int = 1350) -> Image.Image:
    """The aligned frame takes 65% of the height, as in a studio portrait."""
    photo, side = Image.new("RGB", (width, height), "lightgrey"), height * 65 // 100
    photo.paste(face.resize((side, side)), ((width - side) // 2, height // 6))
    return photo


def grid(faces: list[Image.Image], columns: int, cell: int) -> Image.Image:
    photo = Image.new("RGB", (columns * cell, math.ceil(len(faces) / columns) * cell), "lightgrey")
    for n, face in enumerate(faces):
        photo.paste(face.resize((cell, cell)), (n % columns * cell, n // columns * cell))
    return photo


def jpeg(photo: Image.Image) -> bytes:
    photo.save(file := io.BytesIO(), "jpeg", quality=92)
    return file.getvalue()
