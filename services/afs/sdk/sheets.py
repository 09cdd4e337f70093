"""Shows results to people: as a labelled sheet of pictures, or as a line of text."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from afs.sdk.engine import Engine
from afs.sdk.inputs import FaceLike, message
from afs.sdk.results import Detection, Result
from afs_models.files import write_whole
from afs_models.media.encode import COMPOSITE, format_of
from afs_models.media.photo import Photo
from afs_models.media.picture import Picture

Row = Sequence[tuple[str, FaceLike] | None]
DEMO_SEEDS = (18, 0)


def picture(engine: Engine, face: FaceLike) -> Image.Image:
    """A photo as it is, and a latent or stored face as the generator draws it."""
    if isinstance(face, Result):
        return face.image
    given = message(face, "input")
    return Photo.decode(given.image).image() if given.HasField("image") else engine.edit(face).image


def save(engine: Engine, rows: Sequence[Row], path: Path, cell: int = 256) -> None:
    band = cell // 10
    sheet = Image.new("RGB", (cell * max(map(len, rows)), (cell + band) * len(rows)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(band * 0.6)
    for y, row in enumerate(rows):
        for x, item in enumerate(row):
            if item:
                left, top = x * cell, y * (cell + band)
                pen.text((left + cell / 2, top + band / 2), item[0], "black", font, anchor="mm")
                small = ImageOps.pad(picture(engine, item[1]).convert("RGB"), (cell, cell), color="white")
                sheet.paste(small, (left, top + band))
    _write(engine, sheet, path)


def save_boxes(engine: Engine, photo: FaceLike, faces: Sequence[Detection], path: Path) -> None:
    """The photo, with green on each face that can be swapped and red on the others."""
    sheet = picture(engine, photo).convert("RGB")
    line = max(max(sheet.size) // 500, 1)
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(max(9 * line, 12))
    for face in faces:
        colour, corner = "red" if face.problem else "lime", (face.box.left, face.box.bottom)
        pen.rectangle(face.box, outline=colour, width=line)
        pen.text(corner, str(face.index), colour, font, stroke_width=line, stroke_fill="black")
    _write(engine, sheet, path)


def _write(engine: Engine, sheet: Image.Image, path: Path) -> None:
    marked = Picture.of(Photo(np.asarray(sheet)), format_of(path), COMPOSITE, engine.credentials)
    write_whole(path, marked.data)


def describe(result: Result, path: Path) -> None:
    for face in result.faces:
        likeness = "" if face.likeness is None else f", likeness {face.likeness:.2f}"
        print(f"{path}: face {face.index} at {tuple(face.box)}{likeness}")
    for line in not_swapped(result, path):
        print(line)


def not_swapped(result: Result, path: Path) -> list[str]:
    return [
        f"{path}: {'box' if face.index is None else f'face {face.index}'} at {tuple(face.box)} {face.action}"
        + (face.reason and f" ({face.reason})")
        for face in result.report
        if face.action != "swapped"
    ]
