"""Gives each input an output name that no other input gets."""

import hashlib
import os
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

LONGEST_NAME = 255  # bytes in one part of a path, on common file systems and in MinIO


def output_name(name: str, suffixes: Sequence[str], is_input: Callable[[str], object]) -> str:
    """The same name if it ends in one of `suffixes`. Otherwise the first is added, until the name is free."""
    if PurePosixPath(name).suffix.lower() in suffixes:
        return name
    while is_input(name := _extended(name, suffixes[0])):
        pass
    return name


def _extended(name: str, suffix: str) -> str:
    """A name that would grow too long is cut, and a digest keeps it apart from others that begin alike."""
    folder, slash, last = name.rpartition("/")
    if len(os.fsencode(last + suffix)) > LONGEST_NAME:
        suffix = f"~{hashlib.sha256(os.fsencode(last)).hexdigest()[:16]}{suffix}"
    while len(os.fsencode(last + suffix)) > LONGEST_NAME:
        last = last[:-1]
    return folder + slash + last + suffix
