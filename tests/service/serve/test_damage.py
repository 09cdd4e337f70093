"""A running server, with damaged records and with a stage that has no replica."""

import json
from contextlib import suppress

import pytest

import afs
from afs.errors import NotFoundError, RecordError
from afs.serve.embedded import free_port
from afs.storage.folder import FolderStore
from afs.storage.protected import ProtectedPeople
from tests.support.processes import eventually
from tests.support.service import health, outcome, replicas


@pytest.fixture
def people(server):
    people = ProtectedPeople(FolderStore(server.data))
    yield people
    for name in people.names():
        people.remove(name)
    eventually(lambda: health(server.address) == "SERVING")


def test_an_unreadable_record_refuses_calls_until_it_is_removed(server, remote, local, people, small, cli):
    people.store.put("protected/cut.json", b'{"format": 1, "embe')
    people.add("later", [local.invert(small[0]).embedding])
    eventually(lambda: health(server.address) == "NOT_SERVING")
    with pytest.raises(RecordError, match=r"protected/cut\.json.*afs protect remove cut"):
        remote.swap(*small[:2])
    code, printed = cli("protect", "list", "--data", server.data)
    assert code == 1 and "later" in printed and "protected/cut.json" in printed
    assert "protected/cut.json" in cli("serve", "--port", free_port(), "--data", server.data)[1]

    assert cli("protect", "remove", "cut", "--data", server.data)[0] == 0
    eventually(lambda: outcome(remote.swap, *small[:2]) == "PROTECTED_PERSON")
    people.remove("later")
    eventually(lambda: outcome(remote.swap, *small[:2]) == "OK")


def test_one_damaged_face_does_not_end_a_listing(server, remote, small):
    kept, damaged = (remote.create_face(photo) for photo in small[:2])
    path = server.data / f"faces/default/{damaged.id}.json"
    try:
        path.write_text(json.dumps(json.loads(path.read_text()) | {"latent": "AAAA"}))
        listed = [face.id for face in remote.list_faces()]
        assert kept.id in listed and damaged.id not in listed
        server.said(f"{damaged.id}.json is damaged")
    finally:
        for face in (kept, damaged):
            with suppress(NotFoundError):
                remote.delete_face(face)
    assert not path.exists()


def test_health_follows_a_stage_and_calls_wait_for_it(server, small):
    [replica] = replicas(server, "style")
    replica.kill()
    eventually(lambda: health(server.address) == "NOT_SERVING")
    assert afs.connect(server.address, retries=0).swap(*small[:2]).faces
    eventually(lambda: health(server.address) == "SERVING")
