"""The interface of a place. Its files are named by their path below it, with slashes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from afs.batch.records import Record

STAMP = ".afs-run"  # marks a place as the output of a run
STATE = ".afs/"  # all else that a run keeps beside its outputs


class Entry(NamedTuple):
    name: str
    size: int
    version: str  # changes whenever the content does
    modified: float  # when the content was written
    changed: float  # the same, or later if the file was moved here with its old time


class Place(ABC):
    """Failures of one file are `OSError`. A store that cannot be reached is a `StoreUnavailableError`."""

    address: PurePosixPath  # the same however it was spelled, so that places can be compared

    @abstractmethod
    def entries(self) -> Iterator[Entry | Record]:
        """Every file at any depth, in flat memory. What cannot be read as a file comes as its record."""

    @abstractmethod
    def entry(self, name: str) -> Entry | None: ...

    @abstractmethod
    def read(self, name: str, most: int | None = None) -> bytes:
        """The whole file, or its first `most` bytes."""

    @abstractmethod
    def reading(self, name: str) -> AbstractContextManager[Path]:
        """The file on this machine's disk."""

    @abstractmethod
    def writing(self, name: str) -> AbstractContextManager[Path]:
        """A path with the same suffix. What is there becomes the file, whole, if the block ends well."""

    @abstractmethod
    def delete(self, name: str) -> None: ...

    def write(self, name: str, data: bytes) -> None:
        with self.writing(name) as draft:
            draft.write_bytes(data)

    def held(self) -> AbstractContextManager[None]:
        """For the length of a run that writes here."""
        return nullcontext()

    def holds(self, other: "Place") -> bool:
        return other.address.is_relative_to(self.address)
