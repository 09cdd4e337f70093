"""A store in a folder that only its owner can enter."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from afs.errors import NotFoundError, StoreUnavailableError
from afs.storage.store import Store, checked_key
from afs_models.files import write_whole

ABANDONED = 3600  # seconds after which a draft is that of a killed writer


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise NotFoundError("there is no such object in the store") from error
    except OSError as error:
        raise StoreUnavailableError(f"the data folder cannot be used ({error.strerror})") from error


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root

    @_translated()
    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    @_translated()
    def get(self, key: str) -> bytes:
        return (self.root / checked_key(key)).read_bytes()

    @_translated()
    def put(self, key: str, data: bytes) -> None:
        self.create()
        write_whole(self.root / checked_key(key), data, mode=0o600)

    @_translated()
    def delete(self, key: str) -> None:
        (self.root / checked_key(key)).unlink(missing_ok=True)

    @_translated()
    def keys(self, prefix: str, after: str = "") -> Iterator[str]:
        found = (key for key in self._below(self.root / checked_key(prefix)) if key > after)
        return iter(sorted(found))

    def _below(self, folder: Path) -> Iterator[str]:
        """Unlike a glob, this fails on a folder that it may not read, and does not call it empty."""
        for path in folder.iterdir() if folder.exists() else ():
            if path.suffix == ".draft":
                with suppress(FileNotFoundError):  # its writer has just finished
                    if time.time() - path.stat().st_mtime > ABANDONED:
                        path.unlink()
            elif path.is_dir():
                yield from self._below(path)
            elif not path.name.startswith("."):
                yield path.relative_to(self.root).as_posix()
