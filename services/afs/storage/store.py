"""The interface of a store."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from pathlib import Path

from afs_models.errors import InvalidInputError
from afs_models.packs.manifest import checked_name


def checked_key(key: str) -> str:
    """A key that AFS may write: every part of it is a plain name, which any store can hold."""
    for part in key.split("/"):
        checked_name(part.removesuffix(".safetensors").removesuffix(".json"), "a name in the store")
    return key


def confined_key(key: str) -> str:
    """A key that AFS may read or delete: any that stays in its prefix, as people copy files by hand."""
    if "\0" in key or {"", ".", ".."} & set(key.split("/")):
        raise InvalidInputError("a name in the store must not lead out of its folder")
    return key


class Store(ABC):
    """Writes are whole and durable once they return. Reading what is absent is a `NotFoundError`."""

    @abstractmethod
    def create(self) -> None:
        """Make the bucket or folder, unless it exists."""

    @abstractmethod
    def get(self, key: str) -> bytes: ...

    @abstractmethod
    def put(self, key: str, data: bytes) -> None: ...

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def versions(self, prefix: str, after: str = "") -> Iterator[tuple[str, Hashable]]:
        """The keys below `prefix/` that sort after `after`, in order and without hidden files.

        Each comes with a value that changes whenever its object does.
        """

    def keys(self, prefix: str, after: str = "") -> Iterator[str]:
        return (key for key, _ in self.versions(prefix, after))

    def put_folder(self, prefix: str, folder: Path) -> None:
        for file in sorted(folder.iterdir()):
            self.put(f"{prefix}/{file.name}", file.read_bytes())
