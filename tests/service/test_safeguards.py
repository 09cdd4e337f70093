import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import afs
from afs.storage.folder import FolderStore
from afs.storage.protected import ProtectedPeople
from afs_models.errors import InvalidInputError, ModelError, NudityError, ProtectedPersonError
from afs_models.media.encode import COMPOSITE, GENERATED
from afs_models.safeguards.nudity import NudityScreen
from tests.support.certificates import signing_chain
from tests.support.pictures import scene
from tests.support.processes import eventually
from tests.support.programs import output, program


def exiftool(path):
    reader = Path(program("exiftool"))
    path_with_perl = {"PATH": f"{reader.parent}{os.pathsep}{os.environ['PATH']}"}
    return json.loads(output(reader, "-json", path, env=os.environ | path_with_perl))[0]


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tiff"])
def test_every_output_is_marked_as_synthetic(engine, portraits, tmp_path, suffix):
    engine.swap(*portraits[:2]).save(tmp_path / f"swap.{suffix}")
    assert exiftool(tmp_path / f"swap.{suffix}")["DigitalSourceType"] == COMPOSITE


def test_outputs_carry_content_credentials_when_a_certificate_is_set(portraits, tmp_path, monkeypatch):
    import c2pa

    certificate, key = signing_chain(tmp_path)
    monkeypatch.setenv("AFS_C2PA_CERTIFICATE", str(certificate))
    monkeypatch.setenv("AFS_C2PA_KEY", str(key))
    result = afs.load().sample(1)
    for name in ("a.png", "a.jpg", "a.webp", "a.tiff"):
        result.save(tmp_path / name)
        tags = exiftool(tmp_path / name)
        assert tags["ActionsDigitalSourceType"] == tags["DigitalSourceType"] == GENERATED
        assert c2pa.Reader(tmp_path / name).get_validation_state() == "Valid"
    result._credentials = None  # as a client holds it
    with pytest.raises(InvalidInputError, match="lose its Content Credentials"):
        result.encoded("jpeg")
    key.write_text("not a key")
    with pytest.raises(ModelError, match="cannot sign"):
        afs.load()


def test_nudity_is_refused_as_source_and_as_target(local, portraits, monkeypatch):
    latent = local.invert(portraits[0])
    monkeypatch.setattr(NudityScreen, "score", lambda *_: 0.9)
    calls = (
        lambda photo: local.swap(photo, latent),
        lambda photo: local.swap(latent, photo),
        local.anonymize,
        local.create_face,
    )
    for call in calls:
        with pytest.raises(NudityError, match=r"1\.png: .*nudity"):
            call(portraits[1])


def test_nothing_is_swapped_if_the_screen_cannot_load(home, tmp_path):
    for model in ("mediapipe-v1", "yunet-v1", "mobile-stylegan-v1"):
        (tmp_path / model).symlink_to(home / "models" / model)
    (tmp_path / "nudenet-v1").mkdir()
    (tmp_path / "nudenet-v1/320n.onnx").write_text("damaged")
    with pytest.raises(ModelError, match="nothing is swapped"):
        afs.load(models=tmp_path)


def refused(call):
    try:
        call()
    except ProtectedPersonError:
        return True
    return False


def test_a_protected_person_is_refused_in_every_form(engine, local, server, cli, faces, portraits, home):
    data = home / "data" if engine is local else server.data
    other_photo, stranger = scene((500, 500), (faces[0].rotate(10), 400, 20, 60)), portraits[1]
    latent, stored = engine.invert(portraits[0]), engine.create_face(portraits[0])
    assert cli("protect", "add", "ada", portraits[0], "--data", data)[0] == 0
    try:
        assert cli("protect", "list", "--data", data)[1] == "ada\n"
        eventually(lambda: refused(lambda: engine.invert(other_photo)))
        for form in (other_photo, latent, np.asarray(latent), stored):
            assert refused(lambda form=form: engine.swap(form, stranger))
            assert refused(lambda form=form: engine.swap(stranger, form))
            assert refused(lambda form=form: engine.mix([(stranger, 9), (form, 1)], [stranger]))
        assert engine.swap(stranger, portraits[2]).faces
        assert [face.reason for face in engine.anonymize(other_photo).report] == ["PROTECTED_PERSON"]
        assert refused(lambda: engine.anonymize(other_photo, keep=portraits[0]))
    finally:
        ProtectedPeople(FolderStore(data)).remove("ada")
    eventually(lambda: not refused(lambda: engine.invert(other_photo)))


def test_the_screen_really_sees_the_picture(local, faces, blank):
    screen, face_classes = local.stages.inversion.screen, (1, 12)
    portrait, empty = (np.asarray(image.resize((320, 320))) for image in (faces[0], Image.open(blank)))
    assert screen.score(portrait, [], face_classes) > 0.5 > screen.score(empty, [], face_classes)


def test_the_screen_looks_closer_at_everyone_who_is_small(local, faces, portraits, monkeypatch):
    """A red patch on a bystander's body stands for nudity, which the screen sees only when it is large."""
    photo, source = (
        scene((1400, 1000), (faces[1], 700, 0, 100), (faces[2], 90, 1100, 200)),
        local.invert(portraits[0]),
    )
    monkeypatch.setattr(
        NudityScreen, "score", lambda _, view, heads: 100 * (view == (255, 0, 0)).all(2).mean()
    )
    assert local.swap(source, photo).faces
    photo.paste("red", (1120, 380, 1170, 430))
    with pytest.raises(NudityError):
        local.swap(source, photo)


def test_a_head_is_never_taken_for_nudity(local, faces, portraits, monkeypatch):
    """NudeNet's classes for faces stand for those that it gives some bald heads."""
    screen, photo = local.stages.inversion.screen, scene((500, 500), (faces[0], 300, 40, 60))
    monkeypatch.setattr(screen, "score", partial(screen.score, classes=(1, 12)))
    with pytest.raises(NudityError):
        screen.check(np.array(photo), [])
    assert local.find(photo)
