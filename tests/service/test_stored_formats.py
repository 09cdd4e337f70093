"""What version 0.1.0 stored must open, whole, in this version."""

import json
import shutil

import numpy as np
import pytest
import safetensors.numpy

import afs
from afs.train.latents import PhotoLatents
from afs.v1 import face_swap_pb2 as pb
from afs_models.errors import ProtectedPersonError, SpaceMismatchError
from afs_models.latent import RECOGNISER_NAME
from tests.support.calls import answer
from tests.support.programs import ROOT

V1 = ROOT / "tests/fixtures/v1"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return shutil.copytree(V1 / "store", tmp_path_factory.mktemp("v1") / "data")


@pytest.fixture(scope="module")
def upgraded(home, data):
    return afs.load(data=data)


def test_a_stored_face_and_a_latent_file_still_swap_as_their_person(upgraded, portraits):
    [face] = upgraded.list_faces()
    assert (face.name, face.expires) == ("Ada", None)
    person, fresh = upgraded.invert(portraits[0]), upgraded.swap(portraits[0], portraits[1]).faces[0].likeness
    for source in (face, V1 / "face.safetensors"):
        seen = upgraded.invert(upgraded.swap(source, portraits[1])).embedding
        assert upgraded.stages.inversion.recogniser.likeness(seen, person.embedding) > fresh - 0.1


def test_a_protected_person_is_still_refused(upgraded, local, portraits):
    for form in (portraits[2], np.asarray(local.invert(portraits[2]))):
        with pytest.raises(ProtectedPersonError):
            upgraded.swap(form, portraits[1])


def test_training_latents_are_still_their_photos(upgraded):
    codes, people = PhotoLatents(upgraded.store, upgraded.pack).load(list(upgraded.store.keys("latents")))
    assert codes.shape == (2, 18, 512) and len(people) == 2
    rendered = [upgraded.edit(code.cpu().numpy()).latent.embedding for code in codes]
    photos = [upgraded.invert(photo).embedding for photo in (V1 / "photos").iterdir()]
    apart = np.linalg.norm(np.array(rendered)[:, None] - photos, axis=2)
    assert sorted(apart.argmin(1)) == [0, 1] and apart.min(1).max() < 0.6


def test_a_run_is_still_known_by_its_settings(cli, data, monkeypatch):
    monkeypatch.chdir(V1)
    command = "train mine --photos photos --batch 2 --layer convs.1 --weight identity=0 --weight lpips=0"
    assert "began with steps = 2" in cli(*command.split(), "--steps", 3, "--resume", "--data", data)[1]


@pytest.mark.parametrize("style", ["highway", "projection"])
def test_a_trained_pack_still_loads_and_runs(home, portraits, style):
    folder, rng = home / "models/packs" / f"v1-{style}", np.random.default_rng(0)
    folder.mkdir(parents=True)
    shutil.copy(V1 / "packs" / style / "pack.json", folder)
    layouts = {
        file.name: file for name in ("highway", style) for file in (V1 / "packs" / name).glob("*.layout.json")
    }
    for name, file in layouts.items():
        layout = json.loads(file.read_text())
        tensors = {key: rng.uniform(0, 0.01, shape).astype(dtype) for key, (dtype, shape) in layout.items()}
        safetensors.numpy.save_file(tensors, folder / name.replace("layout.json", "safetensors"))
    try:
        engine = afs.load(folder.name)
        latent = engine.invert(portraits[0])
        assert latent.space == json.loads((folder / "pack.json").read_text())["space"]
        for method in ("afs", "hires"):  # whole frames, as random weights make no face to paste
            assert engine.swap(latent, portraits[1], method=method, composite=False).image.size == (
                1024,
                1024,
            )
    finally:
        shutil.rmtree(folder)


def test_an_embedding_names_its_recogniser_and_another_is_refused(engine, portraits):
    cast = afs.Cast()
    engine.anonymize(portraits[0], cast)
    file = engine.create_face(portraits[0]).latent.to_bytes()
    [face] = answer(engine, "Invert", pb.InvertRequest(input=pb.Input(image=portraits[0].read_bytes()))).faces
    assert face.latent.recogniser == cast.aliases[0].recogniser == RECOGNISER_NAME
    face.latent.recogniser = cast.aliases[0].recogniser = other = "x" * len(RECOGNISER_NAME)
    for call in (
        lambda: engine.edit(file.replace(RECOGNISER_NAME.encode(), other.encode())),
        lambda: answer(engine, "Edit", pb.EditRequest(input=pb.Input(latent=face.latent))),
        lambda: engine.anonymize(portraits[0], cast),
    ):
        with pytest.raises(SpaceMismatchError, match=f"recogniser '{other}'"):
            call()
