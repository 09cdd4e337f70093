"""Writes that happen completely or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

DISK_FAILURES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _make_parents(path: Path) -> None:
    new = list(takewhile(lambda folder: not folder.exists(), path.parents))
    path.parent.mkdir(parents=True, exist_ok=True)
    for folder in new:
        _sync(folder.parent)


def _draft_of(path: Path) -> Path:
    _make_parents(path)
    return path.with_name(f".{secrets.token_hex(8)}.draft")


def _sync(path: Path) -> None:
    """A new name survives a power cut only once its folder is synced."""
    with suppress(PermissionError):  # a folder may take files and yet not open, as all do on Windows
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _failing_as(path: Path, draft: Path) -> Iterator[None]:
    """A failed write names no file, and the draft's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FAILURES or str(error.filename).startswith(str(draft)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Give an empty file to fill, which replaces `path` only if the block ends well."""
    draft = _draft_of(path)
    try:
        with _failing_as(path, draft):
            with open(draft, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
            _sync(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replace `path` with `data`. On return the data is on the disk."""
    with whole_file(path, mode) as file:
        file.write(data)


def move_whole(draft: Path, path: Path) -> None:
    """Replace `path` with a finished file of the same file system. On return it is on the disk."""
    with _failing_as(path, draft):
        _make_parents(path)
        _sync(draft)
        draft.replace(path)
        _sync(path.parent)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Give an empty folder to fill, which becomes `path` only if the block ends well."""
    draft = _draft_of(path)
    try:
        with _failing_as(path, draft):
            draft.mkdir()
            yield draft
            for written in (*draft.rglob("*"), draft):
                _sync(written)
            draft.rename(path)
            _sync(path.parent)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
