import json
import sys
import time
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afs.errors import NotFoundError, RecordError
from afs.settings import read_settings
from afs.storage import models
from afs.storage.faces import Faces
from afs.storage.store import checked_key
from afs_models.errors import InvalidInputError, ModelError
from afs_models.latent import Latent
from tests.support.processes import Process

LATENT = Latent(np.ones((18, 512), np.float32), "compact-0")


def test_objects_are_written_listed_and_deleted(store):
    for key in ("a/2", "a/1", "a/deep/3", "ab/4"):
        store.put(key, key.encode())
    assert store.get("a/1") == b"a/1"
    assert list(store.keys("a")) == ["a/1", "a/2", "a/deep/3"]
    assert list(store.keys("a", after="a/1")) == ["a/2", "a/deep/3"]
    store.delete("a/1")
    with pytest.raises(NotFoundError):
        store.get("a/1")
    for key in ("../x", "a/../../x", "/etc/passwd", "a//b", "a\\b", "a/\0", "a\n"):
        with pytest.raises(InvalidInputError):
            store.put(key, b"")
    for key in ("../x", "a/../../x", "/etc/passwd"):
        for call in (store.get, store.delete):
            with pytest.raises(InvalidInputError):
                call(key)


@given(st.text("./\\a_ \n", max_size=8))
def test_no_accepted_key_leaves_its_prefix(name):
    try:
        parts = checked_key(f"faces/{name}").split("/")
    except InvalidInputError:
        return
    assert all(part.strip(".") and part.isprintable() and "\\" not in part for part in parts)


def test_tenants_are_apart_and_deleting_leaves_nothing(store):
    faces = Faces(store)
    mine, theirs = (faces.create(tenant, LATENT, "", None, "same request") for tenant in ("a", "ab"))
    assert [record.id for record in faces.page("a", 10, "")[0]] == [mine.id]
    for call in (faces.get, faces.delete):
        with pytest.raises(NotFoundError):
            call("a", theirs.id)
    faces.create("a", LATENT, "", timedelta(milliseconds=1), "")
    time.sleep(0.01)
    assert faces.purge() == 1
    faces.delete("a", mine.id)
    faces.delete("ab", theirs.id)
    assert not list(store.keys("faces"))


def test_a_record_of_a_later_format_is_named_and_kept(store):
    faces, key = Faces(store), f"faces/a/{'0' * 32}.json"
    store.put(key, json.dumps({"format": 2}).encode())
    with pytest.raises(RecordError, match="upgrade"):
        faces.get("a", "0" * 32)
    assert faces.purge() == 0 and store.get(key)


WRITER = """
from afs.settings import read_settings
from afs.storage import open_store
store = open_store(read_settings())
for n in range(5000):
    store.put(f"kept/{n}", bytes([n % 256]) * 200_000)
    print(f"wrote {n}", flush=True)
"""


def test_an_acknowledged_write_survives_a_kill(store, tmp_path):
    writer = Process([sys.executable, "-c", WRITER], tmp_path / "log").said("wrote 20")
    writer.process.kill()
    writer.process.wait()
    acknowledged = {f"kept/{line.split()[1]}" for line in writer.log.read_text().splitlines()}
    assert acknowledged <= set(store.keys("kept"))
    assert all(len(store.get(key)) == 200_000 for key in store.keys("kept"))


def test_replicas_get_models_from_the_store_and_check_them(store, tmp_path):
    (tmp_path / "here/model-v1").mkdir(parents=True)
    (tmp_path / "here/model-v1/weights").write_bytes(b"good")
    with pytest.raises(ModelError, match="afs models push"):
        models.pack_of(read_settings(models=tmp_path / "a", models_from_store=True))
    models.push(store, "compact", tmp_path / "here", [tmp_path / "here/model-v1"])
    store.put("models/model-v1/dropped", b"a file that only an earlier version pushed")
    models.pack_of(read_settings(models=tmp_path / "a", models_from_store=True))
    assert (tmp_path / "a/model-v1/weights").read_bytes() == b"good"
    store.put("models/model-v1/weights", b"evil")
    with pytest.raises(ModelError, match="damaged"):
        models.pack_of(read_settings(models=tmp_path / "b", models_from_store=True))
    assert not (tmp_path / "b/model-v1").exists()
    store.delete("models/model-v1/weights")  # as the message says
    models.push(store, "compact", tmp_path / "here", [tmp_path / "here/model-v1"])
    models.pack_of(read_settings(models=tmp_path / "b", models_from_store=True))
