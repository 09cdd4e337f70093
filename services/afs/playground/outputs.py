"""What a finished job gives the page: files under the names that they download by, and notes on them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from afs.playground.reading import Reading
from afs.sdk.results import Box, Result

NAME_BYTES = 60  # of each input's name, so that a download's stays within a file system's 255


@dataclass(frozen=True)
class File:
    path: Path
    name: str  # to download it by
    label: str


@dataclass(frozen=True)
class FaceNote:
    index: int | None
    box: Box
    text: str


@dataclass(frozen=True)
class Output:
    results: Sequence[File]
    meaning: str  # a line on the results, or on their figures
    before: Reading | None = None  # what the result was pasted into
    faces: Sequence[FaceNote] = ()
    reports: Sequence[File] = ()


def stem(reading: Reading) -> str:
    """The input's name, as a part of a download's."""
    words = re.findall(r"\w+", re.sub(r"\.\w+$", "", reading.name))
    return "-".join(words).encode()[:NAME_BYTES].decode(errors="ignore") or "photo"


def saved(result: Result, folder: Path, name: str, label: str = "Result") -> File:
    """The engine's own bytes, so that what is shown and downloaded keeps its marks."""
    suffix = ".jpg" if result.format == "jpeg" else f".{result.format}"
    (path := folder / f"{label.lower()}{suffix}").write_bytes(result.data)
    return File(path, name + suffix, label)
