import os
import resource
import warnings
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

from afs.errors import StoreUnavailableError
from afs.storage.folder import FolderStore
from afs_models.files import whole_folder, write_whole
from afs_models.media.photo import pixel_count, readable
from tests.support.pictures import encoded


@contextmanager
def no_room_beyond(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_write_that_finds_no_room_names_its_file_and_keeps_the_old_one(tmp_path):
    (store := FolderStore(tmp_path)).put("a", b"old")
    with no_room_beyond(2**20), pytest.raises(StoreUnavailableError, match=f"{tmp_path}/a "):
        store.put("a", bytes(2**21))
    with no_room_beyond(2**20), pytest.raises(OSError) as failure, whole_folder(tmp_path / "pack") as draft:
        (draft / "weights").write_bytes(bytes(2**21))
    assert failure.value.filename == str(tmp_path / "pack")
    assert [path.name for path in tmp_path.iterdir()] == ["a"] and store.get("a") == b"old"


def test_a_write_syncs_its_file_and_every_folder_that_gained_a_name(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    write_whole(path := tmp_path / "new/newer/file", b"")
    assert sorted(synced) == sorted(Path(each).stat().st_ino for each in (path, *path.parents[:3]))


def test_reading_a_photo_leaves_the_warnings_of_other_threads_alone():
    filters = warnings.filters
    with readable():
        assert warnings.filters is filters


def test_pixels_are_counted_from_the_header():
    assert pixel_count(encoded(Image.new("RGB", (300, 200)))[:100]) == 60_000
    assert pixel_count(b"") == pixel_count(b"no picture") == 0
