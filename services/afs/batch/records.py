"""What became of each file of a run: one line of its report."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from afs_models.errors import (
    BadImageError,
    BadVideoError,
    FaceCoveredError,
    FaceTurnedError,
    FaceUnclearError,
    NoFaceError,
    NudityError,
)

Status = Literal["written", "refused", "not_media", "skipped"]

# Reasons that only a run gives. The others are those of `AfsError`.
UNREADABLE, UNWRITABLE, UNSUPPORTED_FORMAT = "UNREADABLE", "UNWRITABLE", "UNSUPPORTED_FORMAT"
CRASHED, EARLIER_OUTPUT, LINK_LOOP = "CRASHED", "EARLIER_OUTPUT", "LINK_LOOP"

# Refusals that follow from a file's content alone, and so would only be repeated.
_OF_FACES = (NoFaceError, FaceCoveredError, FaceTurnedError, FaceUnclearError)
FINAL = {UNSUPPORTED_FORMAT, *(e.reason for e in (BadImageError, BadVideoError, NudityError, *_OF_FACES))}


@dataclass(frozen=True)
class Record:
    """It holds names and places, and never anything by which a face could be recognised."""

    file: str
    status: Status
    reason: str | None = None
    message: str | None = None
    output: str | None = None
    matte: str | None = None
    result: dict[str, Any] | None = None  # of a written file, unless its writer died before it could tell
    version: str | None = None  # of the input, when it was read

    @property
    def final(self) -> bool:
        """Whether it stands for as long as the input does not change."""
        return self.status in ("written", "not_media") or self.reason in FINAL

    def line(self) -> bytes:
        fields = {name: value for name, value in vars(self).items() if value is not None}
        # A name that is not UTF-8 holds lone surrogates, whose escapes are the same in Python and JSON.
        return json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"

    @classmethod
    def parse(cls, line: bytes) -> "Record":
        return cls(**json.loads(line))


def earlier_output(name: str) -> Record:
    return Record(name, "skipped", EARLIER_OUTPUT, "it is in the output of an earlier run")
