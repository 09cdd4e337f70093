"""Puts into a finished video what FFmpeg does not write: the mark in XMP, and an animation's ICC profile."""

import io
import os
import shutil
import zlib
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import BinaryIO

from PIL import Image
from PIL.PngImagePlugin import putchunk

from afs_models.media.encode import COMPOSITE, XMP

MARK = XMP.format(COMPOSITE).encode()
XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")  # Adobe's name for XMP in MP4 and MOV
PNG_HEADER_BYTES, WEBP_HEADER_BYTES = 33, 30  # to the end of the chunks IHDR and VP8X
RIFF_HEADER_BYTES, ANMF_DELAY_AT = 12, 20
WEBP_FLAGS_AT, WEBP_HAS_XMP, WEBP_HAS_ALPHA, WEBP_HAS_PROFILE = 20, 0x04, 0x10, 0x20


def mark(file: BinaryIO, suffix: str, profile: bytes | None, seconds: float) -> None:
    """Matroska has no place for XMP, so there the comment is the mark."""
    end = file.seek(0, os.SEEK_END)
    if suffix in (".mp4", ".mov"):
        file.write((24 + len(MARK)).to_bytes(4) + b"uuid" + XMP_BOX + MARK)
    elif suffix == ".gif":  # an extension before the trailer, with the ramp that XMP's standard gives
        _insert(file, end - 1, b"\x21\xff\x0bXMP DataXMP" + MARK + bytes([1, *range(255, -1, -1), 0]))
    elif suffix == ".png":
        chunks = io.BytesIO()
        putchunk(chunks, b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0", MARK)
        if profile:
            putchunk(chunks, b"iCCP", b"ICC Profile\0\0", zlib.compress(profile))
        _insert(file, PNG_HEADER_BYTES, chunks.getvalue())
    elif suffix == ".webp":
        _mark_webp(file, profile, round(1000 * seconds))


def _mark_webp(file: BinaryIO, profile: bytes | None, milliseconds: int) -> None:
    file.write(_riff_chunk(b"XMP ", MARK))
    chunks = list(_riff_chunks(file))
    if frames := [start + ANMF_DELAY_AT for name, start in chunks if name == b"ANMF"]:
        # The encoder guesses how long the last frame lasts.
        before = sum(int.from_bytes(_read(file, place, 3), "little") for place in frames[:-1])
        _write(file, frames[-1], min(max(milliseconds - before, 1), 2**24 - 1).to_bytes(3, "little"))
    if chunks[0][0] != b"VP8X":  # frames that are all alike become a plain still, which has no flags
        file.seek(0)
        with Image.open(file) as still:
            sides = b"".join((side - 1).to_bytes(3, "little") for side in still.size)
            flags = WEBP_HAS_ALPHA if still.has_transparency_data else 0
        _insert(file, RIFF_HEADER_BYTES, _riff_chunk(b"VP8X", flags.to_bytes(4, "little") + sides))
    if profile:
        _insert(file, WEBP_HEADER_BYTES, _riff_chunk(b"ICCP", profile))
    flags = _read(file, WEBP_FLAGS_AT, 1)[0] | WEBP_HAS_XMP | (WEBP_HAS_PROFILE if profile else 0)
    _write(file, WEBP_FLAGS_AT, bytes([flags]))
    _write(file, 4, (file.seek(0, os.SEEK_END) - 8).to_bytes(4, "little"))


def _riff_chunks(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Each one's name, and where it starts."""
    start = RIFF_HEADER_BYTES
    while header := _read(file, start, 8):
        yield header[:4], start
        size = int.from_bytes(header[4:], "little")
        start += 8 + size + size % 2


def _riff_chunk(name: bytes, data: bytes) -> bytes:
    return name + len(data).to_bytes(4, "little") + data + b"\0" * (len(data) % 2)


def _insert(file: BinaryIO, position: int, data: bytes) -> None:
    with TemporaryFile() as rest:
        file.seek(position)
        shutil.copyfileobj(file, rest)
        _write(file, position, data)
        rest.seek(0)
        shutil.copyfileobj(rest, file)


def _read(file: BinaryIO, position: int, size: int) -> bytes:
    file.seek(position)
    return file.read(size)


def _write(file: BinaryIO, position: int, data: bytes) -> None:
    file.seek(position)
    file.write(data)
