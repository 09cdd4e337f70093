"""What is particular to JPEG: how a file was compressed, and whether one with no end marker is whole."""

import io
import re
from dataclasses import dataclass
from itertools import chain

from PIL import Image, JpegImagePlugin

SUBSAMPLINGS = {0: "4:4:4", 1: "4:2:2", 2: "4:2:0"}  # by Pillow's number
TABLE_STEPS = 64
END_MARKER = b"\xff\xd9"
# Picture data after each of the eight restart markers, so that a decoder which wants more finds some.
FILLER = b"".join(b"\x5a\x17" * 32 + bytes([0xFF, 0xD0 + n]) for n in range(8)) * 2
# The header of a progressive scan that gives the last bit of one component's highest frequencies.
LAST_SCAN = re.compile(rb"\xff\xda\0\x08\x01(.).[\x01-\x3f]\x3f[\x00\x10]", re.DOTALL)


@dataclass(frozen=True)
class Compression:
    """A `quality` that the caller chose, or else a JPEG target's own tables.

    With those tables, blocks that did not change come out nearly as they went in, and no larger.
    """

    quality: int | None = None
    quantization: tuple[int, ...] = ()  # each table's steps in turn
    subsampling: str = ""

    @classmethod
    def of(cls, image: Image.Image) -> "Compression":
        if not isinstance(image, JpegImagePlugin.JpegImageFile):
            return cls()
        tables = [image.quantization.get(table, ()) for *_, table in image.layer[:3]]
        subsampling = SUBSAMPLINGS.get(JpegImagePlugin.get_sampling(image), "")
        steps = chain.from_iterable(tables[:2] if tables[1:2] == tables[2:] else tables)
        return cls(None, tuple(steps), subsampling)

    @property
    def tables(self) -> list[list[int]]:
        starts = range(0, len(self.quantization), TABLE_STEPS)
        return [list(self.quantization[start : start + TABLE_STEPS]) for start in starts]


def with_end_marker(data: bytes) -> Image.Image | None:
    """The picture, if the marker is all that it lacks: then what comes before the marker changes nothing."""
    data = data.removesuffix(END_MARKER[:1])
    plain, filled = (
        Image.open(io.BytesIO(data + tail + END_MARKER), formats=["JPEG"]) for tail in (b"", FILLER)
    )
    if "progressive" in plain.info and len(set(LAST_SCAN.findall(data))) < len(plain.getbands()):
        return None
    try:
        return plain if plain.tobytes() == filled.tobytes() else None
    except OSError:
        return None
