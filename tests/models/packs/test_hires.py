"""The published HiRes, on stand-in checkpoints, against what its authors' networks made of them."""

import shutil

import numpy as np
import pytest
import torch

import afs
from afs.cli.models import import_pack
from afs_models.errors import InvalidInputError
from afs_models.packs import paper
from tests.conformance.make_checkpoints import checkpoint, latent, normal, picture
from tests.support.conformance import SAMPLED, matches
from tests.support.programs import ROOT

POINTS = np.array(
    [
        np.clip(128 + 40 * normal(f"{who} landmarks", [106, 2]), 0, 255).astype(int)
        for who in ("source", "target")
    ]
)


@pytest.fixture(scope="module")
def engine(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    for file in {entry.file for entry in paper.HIRES_FILES}:
        torch.save(checkpoint(file), folder / file)
    import_pack(folder)
    shutil.rmtree(folder)
    yield afs.load("hires", device="cpu", precision="fp32")
    shutil.rmtree(home / "models/packs/hires")


def test_every_array_of_the_authors_is_matched(engine):
    hires, generator = engine.stages.synthesis.renderer("hires").network, engine.stages.synthesis.generator
    direction = hires.direction(*torch.tensor(POINTS).float().chunk(2))
    w = hires.code(latent("a"), direction, latent("b"))
    mask = torch.zeros(1, 1, 1024, 1024)
    mask[..., 300:900, 250:740] = 1
    outputs = {
        "psp_source": engine.stages.inversion.encoding.encoder(picture("source", 256)),
        "fslsd_direction": direction,
        "fslsd_latent": w,
        "fslsd_image": hires.blend(list(generator.layers(w)), picture("target", 1024), mask)[SAMPLED],
    }
    assert [name for name, output in outputs.items() if not matches(name, output)] == []


def test_the_callers_landmarks_steer_a_swap(engine, faces, cli, tmp_path, monkeypatch, unchecked_results):
    source, target = latent("a")[0].numpy(), faces[0].resize((512, 512))
    result = engine.swap(source, target, method="hires", aligned=True, landmarks=POINTS)
    hires, w_t = (
        engine.stages.synthesis.renderer("hires").network,
        np.array(engine.invert(target, aligned=True)),
    )
    direction = torch.from_numpy(np.load(ROOT / "tests/conformance/expected.npz")["fslsd_direction"])
    wanted = hires.code(latent("a"), direction, torch.from_numpy(w_t)[None])[0]
    np.testing.assert_allclose(result.latent, wanted, atol=1e-3 * wanted.abs().max())
    assert result.image.size == (512, 512) and result.image.getpixel((5, 5)) == target.getpixel((5, 5))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(afs, "load", lambda *_, **__: engine)
    target.save("face.png")
    np.save("points.npy", POINTS[0])
    command = "swap face.png face.png -o out.png --method hires --aligned --landmarks points.npy"
    assert cli(*command.split(), "points.npy")[0] == 0
    assert cli(*command.split(), "face.png") == (1, "afs: face.png: not a .npy file of numbers")


def test_what_the_pack_lacks_is_named(engine, faces):
    source = latent("a")[0].numpy()
    with pytest.raises(InvalidInputError, match="needs the 106 landmarks"):
        engine.swap(source, faces[0], method="hires", aligned=True)
    with pytest.raises(InvalidInputError, match="by the method hires alone"):
        engine.swap(source, source)
    assert engine.directions() == []
