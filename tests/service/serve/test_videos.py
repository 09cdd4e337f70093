"""Videos over gRPC, against a real server."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

import afs
from afs.errors import OverloadedError
from afs.sdk.transport import finish
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.errors import BadVideoError, InvalidInputError, LimitError
from afs_models.media.encode import COMPOSITE
from tests.support.clips import changed, changes, facts, write_clip
from tests.support.pictures import scene
from tests.support.processes import eventually

FACE = (50, 80, 150, 190)


@pytest.fixture(scope="module")
def frames(faces):
    return [scene((240, 240), (faces[1], 200, n, 20)) for n in range(4)]


@pytest.fixture(scope="module")
def clip(frames, tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "clip.mp4", frames, sounds=1)


def workers(server):
    return server.descendants("VideoWorker")


def exchange(client, *requests):
    async def all_responses():
        return [
            response
            async for response in client.coroutines.transport.exchange("AnonymizeVideo", iter(requests))
        ]

    return finish(all_responses())


def test_a_server_gives_what_this_process_does(server, local, cli, clip, portraits, tmp_path):
    here, there = tmp_path / "here.mp4", tmp_path / "there.mp4"
    local.swap_video(portraits[0], clip, here)
    assert cli("swap", portraits[0], clip, "-o", there, "--server", server.address) == (
        0,
        f"{there}: 4 frames\n",
    )
    assert facts(there) == facts(clip) and COMPOSITE.encode() in there.read_bytes()
    assert all(changed(clip, there, FACE)) and max(changes(here, there, FACE)) < 1.5


def test_an_awaited_call_sends_chunks_and_tells_its_progress(server, clip, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "VIDEO_CHUNK_BYTES", 1000)
    shares, cast = [], afs.Cast()

    async def anonymize():
        async with afs.connect_async(server.address) as engine:
            return await engine.anonymize_video(clip, tmp_path / "out.mkv", cast=cast, progress=shares.append)

    result = asyncio.run(anonymize())
    assert (result.frames, result.people, len(cast.aliases)) == (4, 1, 1)
    assert shares == sorted(shares) and shares[-1] == 1 and all(changed(clip, tmp_path / "out.mkv", FACE))


def test_videos_over_the_limit_are_refused_while_photos_are_not_and_cancelling_frees_all(
    server, frames, small, tmp_path
):
    long = write_clip(tmp_path / "long.mp4", frames * 150)
    client, running, refusals = afs.connect(server.address, retries=0), set(), []

    def call(name):
        def progress(share):
            running.update([name] * (share > 0))
            if refusals:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            client.swap_video(small[0], long, tmp_path / "out" / name, progress=progress)

    with ThreadPoolExecutor() as threads:
        calls = [threads.submit(call, name) for name in ("a.mp4", "b.mp4")]
        try:
            eventually(lambda: len(running) == 2, 120)
            assert client.swap(small[0], small[1]).faces and len(workers(server)) == 2
            with pytest.raises(OverloadedError, match="videos"):
                client.swap_video(small[0], long, tmp_path / "out" / "c.mp4")
        finally:
            refusals.append(True)
        for done in calls:
            done.result()
    eventually(lambda: not workers(server), 30)
    assert not list((tmp_path / "out").iterdir())


def test_a_bad_stream_is_refused_with_its_cause(remote, frames, tmp_path):
    def config(size):
        return pb.AnonymizeVideoRequest(config={"video": {"label": "clip", "size_bytes": size}})

    chunk = pb.AnonymizeVideoRequest(chunk=b"1234")
    for requests, kind, cause in (
        ([chunk], InvalidInputError, "first message must be the config"),
        ([config(limits.VIDEO_BYTES + 1)], LimitError, "clip: 2,147,483,649 bytes is over the limit"),
        ([config(5), chunk], BadVideoError, "4 bytes arrived, of 5"),
    ):
        with pytest.raises(kind, match=cause):
            exchange(remote, *requests)
    slow = write_clip(tmp_path / "slow.mkv", frames[:2], times=[0, 1000 * limits.VIDEO_SECONDS + 1000])
    with pytest.raises(LimitError, match=r"slow\.mkv: 3,601 seconds of video is over the limit of 3,600"):
        remote.anonymize_video(slow, tmp_path / "out.mp4")
    assert not (tmp_path / "out.mp4").exists()
