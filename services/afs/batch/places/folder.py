"""A folder as the input or output of a run."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from filelock import FileLock, Timeout

from afs.batch.places.place import STAMP, STATE, Entry, Place
from afs.batch.records import LINK_LOOP, UNREADABLE, Record, earlier_output
from afs_models.errors import InvalidInputError
from afs_models.files import move_whole


class _Level(NamedTuple):
    """A folder that is being listed."""

    prefix: str
    real: Path
    listing: Iterator[os.DirEntry[str]]


class Folder(Place):
    def __init__(self, path: Path) -> None:
        self.given, self.root = path, Path(os.path.realpath(path))
        self.address, self.drafts = PurePosixPath(self.root), self.root / STATE / "drafts"

    def __str__(self) -> str:
        return str(self.given)

    def entries(self) -> Iterator[Entry | Record]:
        """Follows links, which `os.walk` would do for ever, and streams even one huge folder."""
        levels = [_Level("", self.root, os.scandir(self.root))] if os.path.lexists(self.root) else []
        while levels:
            name = levels[-1].prefix.rstrip("/") or "."
            try:
                if (found := next(levels[-1].listing, None)) is None:
                    levels.pop()
                    continue
                name = levels[-1].prefix + found.name
                yield from self._visit(name, found, levels)
            except OSError as error:
                yield Record(name, "refused", UNREADABLE, f"cannot read it ({error.strerror})")

    def _visit(self, name: str, found: os.DirEntry[str], levels: list[_Level]) -> Iterator[Entry | Record]:
        facts = found.stat()
        if found.is_symlink() and self._in_an_output(Path(found).resolve()):
            yield earlier_output(name)
        elif stat.S_ISREG(facts.st_mode):
            yield _entry(name, facts)
        elif not stat.S_ISDIR(facts.st_mode):
            yield Record(name, "not_media")  # such as a pipe, which would block its reader
        else:
            real = Path(found).resolve() if found.is_symlink() else Path(found)
            if found.is_symlink() and any(level.real.is_relative_to(real) for level in levels):
                yield Record(name, "skipped", LINK_LOOP, "it links to a folder that it is in")
            else:
                levels.append(_Level(f"{name}/", real, os.scandir(real)))

    def _in_an_output(self, real: Path) -> bool:
        outside = (folder for folder in real.parents if not self.root.is_relative_to(folder))
        return any((folder / STAMP).exists() for folder in outside)

    def entry(self, name: str) -> Entry | None:
        with suppress(OSError):
            return _entry(name, (self.root / name).stat())
        return None

    def read(self, name: str, most: int | None = None) -> bytes:
        with (self.root / name).open("rb") as file:
            return file.read(most)

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        yield self.root / name

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        self.drafts.mkdir(parents=True, exist_ok=True)
        draft = self.drafts / (secrets.token_hex(8) + Path(name).suffix)
        try:
            yield draft
            move_whole(draft, self.root / name)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        (self.root / name).unlink(missing_ok=True)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps a second run out, and clears away the drafts of writers that were killed."""
        try:
            lock = FileLock(self.root / STATE / "lock").acquire(blocking=False)
        except Timeout:
            raise InvalidInputError(f"another run is writing to {self}; wait for it, or stop it") from None
        with lock:
            shutil.rmtree(self.drafts, ignore_errors=True)
            try:
                yield
            finally:
                shutil.rmtree(self.drafts, ignore_errors=True)


def _entry(name: str, facts: os.stat_result) -> Entry:
    return Entry(name, facts.st_size, f"{facts.st_size}-{facts.st_ctime_ns}", facts.st_mtime, facts.st_ctime)
