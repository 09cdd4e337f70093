"""A store in a folder that only its owner can enter."""

import os
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from afs.errors import NotFoundError, StoreUnavailableError
from afs.storage.store import Store, checked_key, confined_key
from afs_models.files import write_whole

ABANDONED = 3600  # seconds after which a draft is that of a killed writer


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise NotFoundError("there is no such object in the store") from error
    except OSError as error:
        raise StoreUnavailableError(f"cannot use {error.filename} ({error.strerror})") from error


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root

    @_translated()
    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    @_translated()
    def get(self, key: str) -> bytes:
        return (self.root / confined_key(key)).read_bytes()

    @_translated()
    def put(self, key: str, data: bytes) -> None:
        self.create()
        write_whole(self.root / checked_key(key), data, mode=0o600)

    @_translated()
    def delete(self, key: str) -> None:
        (self.root / confined_key(key)).unlink(missing_ok=True)

    @_translated()
    def versions(self, prefix: str, after: str = "") -> Iterator[tuple[str, Hashable]]:
        return iter(sorted(found for found in self._below(confined_key(prefix)) if found[0] > after))

    def _below(self, prefix: str) -> Iterator[tuple[str, Hashable]]:
        """Unlike a glob, this fails on a folder that it may not read, and does not call it empty."""
        folder = self.root / prefix
        for entry in list(os.scandir(folder)) if folder.exists() else ():
            with suppress(FileNotFoundError):  # deleted, or renamed by its writer, since the scan
                key, facts = f"{prefix}/{entry.name}", entry.stat()
                if entry.name.startswith("."):
                    if entry.name.endswith(".draft") and time.time() - facts.st_mtime > ABANDONED:
                        (folder / entry.name).unlink()
                elif entry.is_dir():
                    yield from self._below(key)
                else:
                    yield key, (facts.st_ino, facts.st_size, facts.st_ctime_ns)
