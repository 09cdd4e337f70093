import io
import json
from types import SimpleNamespace

import numpy as np
import pytest

from afs.errors import RecordError, StoreUnavailableError
from afs.storage import protected
from afs.storage.folder import FolderStore
from afs.storage.protected import ProtectedPeople

ONES = np.ones(128, np.float32)


def by_hand(store, key, data):
    """As a file manager or an S3 console would, under any name."""
    if isinstance(store, FolderStore):
        (store.root / key).parent.mkdir(exist_ok=True)
        (store.root / key).write_bytes(data)
    else:
        store.client.put_object(store.bucket, key, io.BytesIO(data), len(data))


def record(**fields):
    return json.dumps({"format": 1, "embeddings": [ONES.tolist()]} | fields).encode()


def test_each_change_shows_at_once_and_nothing_else_is_read_again(store, monkeypatch):
    reader, writer, read = ProtectedPeople(store), ProtectedPeople(store), []
    for name in ("a", "b"):
        writer.add(name, [ONES])
    assert len(reader.enrolled()) == 2
    by_hand(store, "protected/b.json", store.get("protected/b.json").replace(b"1.0", b"2.0"))
    monkeypatch.setattr(store, "get", lambda key, get=store.get: read.append(key) or get(key))
    assert reader.enrolled()[:, 0].tolist() == reader.enrolled()[:, 0].tolist() == [1, 2]
    writer.remove("a")
    assert reader.enrolled()[:, 0].tolist() == [2] and read == ["protected/b.json"]


def test_a_record_names_its_recogniser_and_one_that_names_none_still_opens(store):
    people = ProtectedPeople(store)
    by_hand(store, "protected/old.json", record())
    people.add("old", [2 * ONES])
    assert people.enrolled()[:, 0].tolist() == [1, 2]
    assert json.loads(store.get("protected/old.json"))["recogniser"] == "dlib-resnet-v1"


def test_a_stray_copy_protects_too_and_can_be_removed(store):
    people = ProtectedPeople(store)
    by_hand(store, "protected/p0 (copy).json", record())
    by_hand(store, "protected/.DS_Store", b"\0")
    assert len(people.enrolled()) == 1 and people.names() == ["p0 (copy)"]
    people.remove("p0 (copy).json")
    assert not len(people.enrolled())


@pytest.mark.parametrize(
    "data",
    [b"", record()[:99], b"[" * 10**5, record(embeddings=[[1]]), record(embeddings=[[float("nan")] * 128])],
    ids=["empty", "cut", "nested", "short", "nan"],
)
def test_damage_fails_closed_until_the_person_is_enrolled_again(store, data):
    people = ProtectedPeople(store)
    people.add("p0", [ONES])
    people.enrolled()
    by_hand(store, "protected/p0.json", data)
    with pytest.raises(RecordError, match=r"protected/p0\.json is damaged"):
        people.enrolled()
    people.add("p0", [2 * ONES])
    assert people.enrolled()[:, 0].tolist() == [2]


@pytest.mark.parametrize("fields", [{"format": 2}, {"recogniser": "other"}], ids=str)
def test_what_another_version_could_read_fails_closed_and_is_kept(store, fields):
    people = ProtectedPeople(store)
    by_hand(store, "protected/p0.json", record(**fields))
    for call in (people.enrolled, lambda: people.add("p0", [ONES])):
        with pytest.raises(RecordError, match=r"protected/p0\.json"):
            call()
    assert store.get("protected/p0.json") == record(**fields)


@pytest.fixture
def clock(monkeypatch):
    """Moves only by sleeping. One record makes a long list."""
    slept = []
    monkeypatch.setattr(protected, "LONG_LIST", 1)
    monkeypatch.setattr(protected, "time", SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append))
    return protected.time


def settled_reader(store):
    by_hand(store, "protected/old.json", record())  # with no stamp, as 0.1.0 left it
    reader = ProtectedPeople(store)
    assert len(reader.for_call()) == len(reader.for_call()) == 1
    return reader


def test_a_bucket_is_not_listed_for_each_call_yet_an_enrolment_shows_at_once(store, clock, monkeypatch):
    reader, writer, listed = settled_reader(store), ProtectedPeople(store), []
    monkeypatch.setattr(store, "versions", lambda *at, real=store.versions: listed.append(at) or real(*at))
    assert len(reader.for_call()) == 1 and len(listed) == isinstance(store, FolderStore)
    writer.add("new", [ONES])
    assert len(reader.for_call()) == 2
    writer.remove("old")
    assert len(reader.for_call()) == 1 and clock.monotonic() == 0


def test_damage_to_a_long_list_soon_fails_closed_for_every_call(store, clock):
    reader = settled_reader(store)
    by_hand(store, "protected/new.json", b"{")
    clock.sleep(0 if isinstance(store, FolderStore) else protected.RELIST_SECONDS)
    for _ in range(2):
        with pytest.raises(RecordError, match=r"protected/new\.json"):
            reader.for_call()


@pytest.mark.parametrize("denied", [["get"], ["put"], ["get", "put"]], ids=str)
def test_an_enrolment_shows_at_once_to_keys_that_may_not_use_the_stamp(store, clock, monkeypatch, denied):
    def without_stamp(method):
        def call(key, *data):
            if key == protected.STAMP:
                raise StoreUnavailableError("AccessDenied")
            return method(key, *data)

        return call

    for name in denied:
        monkeypatch.setattr(store, name, without_stamp(getattr(store, name)))
    reader = settled_reader(store)
    ProtectedPeople(store).add("new", [ONES])
    assert len(reader.for_call()) == 2
