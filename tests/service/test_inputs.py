"""Arrays, open files, several photos of one person, and the asyncio client against a real server."""

import asyncio
import io

import numpy as np
import pytest
from PIL import Image

import afs
from afs.sdk.inputs import message, weighted
from afs_models.errors import InvalidInputError, LimitError, NoFaceError, SeveralFramesError
from afs_models.media.photo import Photo
from tests.support.pictures import difference, encoded, scene


@pytest.mark.parametrize("shape", [(18, 512, 3), (18, 512), (5, 7, 4)])
def test_an_array_of_bytes_is_a_photo(shape):
    array = np.random.default_rng(0).integers(0, 256, shape, np.uint8)[::-1]
    np.testing.assert_equal(np.asarray(Photo.decode(message(array, "photo").image).image()), array)


def test_an_open_file_is_read_whole_each_time_and_left_open(blank):
    (written := io.BytesIO()).write(blank.read_bytes())
    with blank.open("rb") as opened:
        for file in (opened, opened, written):
            [term] = weighted(file, "photo")
            assert term.input.image == blank.read_bytes() and not file.closed
        assert message(opened, "photo").label == str(blank)


def test_a_loaded_image_outlives_its_file(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "one.gif")
    with Image.open(tmp_path / "one.gif") as image:
        image.load()
    assert message(image, "photo").image


def test_what_is_no_photo_is_refused_by_name(blank, monkeypatch):
    frames = encoded(Image.new("L", (9, 9)), "gif", save_all=True, append_images=[Image.new("L", (9, 9), 9)])
    (closed := io.BytesIO()).close()
    for given, kind, cause in (
        (np.zeros((9, 9, 3)), InvalidInputError, "uint8 .* not float64"),
        (np.zeros((3, 9, 9), np.uint8), InvalidInputError, "RGB order"),
        (io.StringIO("text"), InvalidInputError, "binary mode"),
        (closed, InvalidInputError, "closed file"),
        (Image.open(io.BytesIO(frames)), SeveralFramesError, "several frames"),
    ):
        with pytest.raises(kind, match=f"photo: .*{cause}"):
            message(given, "photo")
    monkeypatch.setattr("afs_models.limits.PHOTO_BYTES", 100)
    with open("/dev/zero", "rb") as endless, pytest.raises(LimitError):  # noqa: PTH123
        message(endless, "photo")


def test_a_face_is_stored_from_several_photos(engine, faces, portraits):
    photos = [portraits[0], scene((300, 300), (faces[0].transpose(Image.FLIP_LEFT_RIGHT), 260, 20, 20))]
    face, latents = engine.create_face(photos, "Ada"), [engine.invert(photo) for photo in photos]
    np.testing.assert_allclose(face.latent, np.mean(latents, 0), atol=0.02)
    np.testing.assert_allclose(face.latent.embedding, np.mean([w.embedding for w in latents], 0), atol=0.01)
    assert not face.warnings
    with pytest.warns(UserWarning, match=r"2 different people: photo 1, photo 3; .*1\.png"):
        assert engine.create_face([latents[0], portraits[1], latents[1]]).warnings
    with pytest.raises(InvalidInputError, match="give an image"):
        engine.create_face([])


def test_the_command_warns_beside_the_id(cli, portraits):
    code, printed = cli("faces", "create", *portraits[:2])
    assert code == 0 and printed.startswith("face:") and "\nafs: warning: the photos seem" in printed


@pytest.mark.parametrize("count", [1, 2])
def test_a_face_from_a_result_is_scored_against_its_people_and_not_itself(local, portraits, count):
    mixed = local.mix(portraits[:count], portraits[2])
    again = local.swap(local.create_face(mixed.latent), portraits[2])
    assert again.faces[0].likeness == pytest.approx(mixed.faces[0].likeness, abs=0.03)
    assert again.faces[0].likeness < 0.97


def test_the_asyncio_client_gives_what_the_blocking_one_does(server, remote, portraits, blank):
    target, cast = np.asarray(Image.open(portraits[1]).reduce(2)), afs.Cast()

    async def calls(engine):
        async with engine:
            with portraits[0].open("rb") as file:
                stored = await engine.create_face(file)
            assert stored.id in [face.id async for face in engine.list_faces(page_size=1)]
            with pytest.raises(NoFaceError, match=r"no-face\.png"):
                await engine.swap(stored, blank)
            return await asyncio.gather(
                engine.swap(stored, target), *(engine.anonymize(target, cast) for _ in range(2))
            )

    swapped, *_ = asyncio.run(calls(afs.connect_async(server.address)))
    assert difference(swapped.image, remote.swap(portraits[0], target).image) < 0.2
    assert len(cast.aliases) == 1
