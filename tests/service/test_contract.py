"""One suite for the engine in this process and for the client."""

import asyncio
import time
from datetime import timedelta

import numpy as np
import pytest
from PIL import Image

import afs
from afs.errors import NotFoundError
from afs_models.errors import BadImageError, InvalidInputError, LimitError, NoFaceError, SpaceMismatchError
from tests.support.pictures import difference, pixels, scene


def test_a_swap_changes_only_the_face_and_looks_like_the_source(engine, local, portraits):
    source, target = portraits[:2]
    result = engine.swap(source, target, matte=True)
    before, matte = pixels(Image.open(target)), np.asarray(result.matte)
    assert (pixels(result.image)[matte == 0] == before[matte == 0]).all()
    assert 0.05 < (matte > 0).mean() < 0.3
    [face] = result.faces
    seen, own = (engine.invert(photo).embedding for photo in (result, target))
    leak = local.stages.inversion.recogniser.likeness(seen, own)
    assert face.likeness > max(0.4, leak)
    assert face.box.left < 310 < face.box.right and face.box.top < 360 < face.box.bottom
    assert difference(result.image, local.swap(source, target).image) < 0.2


def test_every_kind_of_input_is_the_same_face(engine, portraits, tmp_path):
    source, target = portraits[:2]
    latent, wanted = engine.invert(source), engine.swap(source, target).latent
    latent.save(tmp_path / "face.safetensors")
    stored = engine.create_face(source)
    kinds = [str(source), source.read_bytes(), Image.open(source), latent, np.asarray(latent, np.float64)]
    for kind in (*kinds, tmp_path / "face.safetensors", stored, f"face:{stored.id}"):
        np.testing.assert_allclose(engine.swap(kind, target).latent, wanted, atol=1e-3)


def test_a_latent_target_or_no_compositing_gives_the_whole_frame(engine, portraits):
    framed = engine.swap(portraits[0], engine.invert(portraits[1]))
    assert framed.image.size == (1024, 1024)
    assert difference(framed.image, engine.swap(*portraits[:2], composite=False).image) < 0.6


def test_aligned_photos_are_taken_as_they_are(engine, faces, portraits):
    assert engine.swap(faces[0], faces[1], aligned=True).faces[0].likeness > 0.4
    with pytest.raises(InvalidInputError, match="square"):
        engine.invert(portraits[0], aligned=True)


def test_a_mix_is_the_weighted_mean_of_swaps(engine, portraits):
    a, b, c = map(engine.invert, portraits[:3])
    swaps = [np.asarray(engine.swap(source, c).latent) for source in (a, b)]
    np.testing.assert_allclose(
        engine.mix([(a, 3), (b, 1)], [c]).latent, 0.75 * swaps[0] + 0.25 * swaps[1], atol=1e-3
    )
    assert engine.mix([a, b], portraits[2]).image.size == (600, 640)
    assert engine.mix(a, portraits[1:3]).image.size == (1024, 1024)


@pytest.mark.parametrize("weights", [(-1, 2), (0, 0), (np.nan, 1), (np.inf, 1), ()])
def test_bad_weights_are_refused(engine, portraits, weights):
    with pytest.raises(InvalidInputError, match="weight"):
        engine.mix([(portraits[0], weight) for weight in weights], [portraits[1]])


def test_a_chain_keeps_the_identity(engine, portraits):
    *_, last = results = list(engine.chain(portraits[0], portraits[1:]))
    assert len(results) == 3
    np.testing.assert_allclose(last.latent, engine.swap(portraits[0], portraits[3]).latent, atol=2e-3)


def test_a_chain_delivers_what_came_before_a_bad_target(engine, portraits, blank):
    results = engine.chain(portraits[0], [portraits[1], blank])
    assert next(results).faces
    with pytest.raises(NoFaceError, match=r"no-face\.png"):
        next(results)


def test_each_part_of_a_decomposition_is_a_face(engine, portraits):
    parts = engine.decompose(portraits[0])
    assert all(len(engine.find(part, face=None)) == 1 for part in parts)
    assert parts.identity.faces[0].likeness > parts.style.faces[0].likeness + 0.2


def test_edits_and_scales_are_linear(engine, portraits):
    latent = engine.invert(portraits[0])
    assert {(d.part, d.number) for d in engine.directions()} >= {("identity", 0), ("style", 15)}
    up, down = (engine.edit(latent, [afs.Move("style", 0, sigmas)]) for sigmas in (2, -2))
    assert difference(up.image, down.image) > 5
    np.testing.assert_allclose((np.asarray(up.latent) + down.latent) / 2, latent, atol=1e-3)
    np.testing.assert_allclose(
        engine.edit(latent, identity_scale=0).latent, engine.decompose(latent).style.latent, atol=1e-3
    )
    for move in (afs.Move("style", 99, 1), afs.Move("style", 0, np.nan), afs.Move("hair", 0, 1)):
        with pytest.raises(InvalidInputError):
            engine.edit(latent, [move])


def test_a_seed_names_one_face(engine, faces):
    assert difference(engine.sample(18).image, faces[0]) < 0.6
    assert difference(engine.sample(6).image, faces[0]) > 5


def test_faces_in_a_group_can_be_chosen(engine, faces, portraits):
    group = scene((1100, 600), (faces[1], 500, 0, 50), (faces[2], 300, 650, 100))
    assert [face.box.left < 550 for face in engine.find(group)] == [True, False]
    for choice, indices in ((None, [0]), (1, [1]), (portraits[2], [1]), ("all", [0, 1])):
        assert [face.index for face in engine.swap(portraits[0], group, face=choice).faces] == indices
    for choice, message in ((2, "no face 2"), (portraits[3], "looks like the reference")):
        with pytest.raises(NoFaceError, match=message):
            engine.swap(portraits[0], group, face=choice)
    with pytest.raises(InvalidInputError, match="all faces"):
        engine.swap(afs.Pick(group, "all"), portraits[0])


def test_bad_inputs_name_themselves_and_the_cause(engine, portraits, blank, tmp_path):
    latent = engine.invert(portraits[0])
    cases = [
        (tmp_path / "absent.jpg", InvalidInputError, "absent.jpg: cannot read"),
        (b"<html>", BadImageError, "target: not an image"),
        (blank, NoFaceError, "no-face.png: no face"),
        (np.zeros((3, 512)), InvalidInputError, "target: a latent is"),
        (np.full((18, 512), np.nan), InvalidInputError, "finite"),
        (afs.Latent(latent.code, "paper-0"), SpaceMismatchError, "invert its photo again"),
        ("face:" + "0" * 32, NotFoundError, "no stored face"),
        ("face:../../token", InvalidInputError, "hexadecimal"),
    ]
    for target, kind, message in cases:
        with pytest.raises(kind, match=message):
            engine.swap(latent, target)
    with pytest.raises(LimitError, match="64"):
        list(engine.chain(latent, [latent] * 65))


def test_stored_faces_are_paged_idempotent_and_can_expire(engine, portraits):
    latent = engine.invert(portraits[0])
    for face in list(engine.list_faces()):
        engine.delete_face(face)
    made = [engine.create_face(latent, f"<b>{n}", request_id=f"request {n}") for n in (0, 1, 2, 3, 4, 4)]
    assert [face.id for face in engine.list_faces(page_size=2)] == sorted({face.id for face in made})
    assert engine.get_face(made[1].id).name == "<b>1"
    engine.delete_face(made[0])
    brief = engine.create_face(latent, ttl=timedelta(milliseconds=50))
    time.sleep(0.1)
    for gone in (made[0], brief):
        with pytest.raises(NotFoundError):
            engine.get_face(gone.id)
    assert len(list(engine.list_faces())) == 4


def test_calls_work_inside_a_running_event_loop(engine, portraits):
    async def notebook_cell():
        return list(engine.chain(portraits[0], portraits[1:2]))

    assert asyncio.run(notebook_cell())[0].faces


def test_the_pack_says_what_it_can_do(engine):
    pack = engine.get_pack()
    assert (pack.family, pack.methods, pack.needs_landmarks) == ("compact", ["afs", "hires"], False)
