"""Each preset, in this process, on one small set of generated faces."""

import pytest
import torch

import afs
from afs.settings import read_settings
from afs.storage import open_store
from afs.train.objectives import Preparation
from afs.train.run import Run
from afs_models.files import whole_folder
from afs_models.training import trainer as trainer_module
from afs_models.training.alterations import altered
from afs_models.training.recipe import PRESETS
from afs_models.training.trainer import Trainer
from tests.support.pictures import difference
from tests.support.teacher import write_teacher

STEPS = 5
QUICKER = {
    "paper": ({"identity": 0, "lpips": 0}, {"layer": "convs.3", "learning_rate": 1e-3}),
    "hires": ({}, {}),
}


@pytest.fixture(scope="module")
def prepare(exact, tmp_path_factory):
    """The runs share a name, and so their samples."""
    teacher, settings = write_teacher(tmp_path_factory.mktemp("teacher") / "file"), read_settings()

    def prepared(preset):
        weights, changes = QUICKER.get(preset, ({}, {"learning_rate": PRESETS[preset].learning_rate / 5}))
        recipe = PRESETS[preset].changed(weights, batch=2, samples=16, warm_up=0, **changes)
        run = Run("presets", recipe, settings, teacher=teacher)
        return recipe, Preparation(run, exact.pack, open_store(settings), 0, print).objective()[0]

    return prepared


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_lowers_its_loss_and_makes_a_pack_that_swaps(
    prepare, preset, local, portraits, home, monkeypatch
):
    recipe, objective = prepare(preset)
    monkeypatch.setattr(
        trainer_module, "seed_torch", lambda *_: torch.manual_seed(0)
    )  # one batch, again and again
    steps = 25 if preset == "paper" else STEPS  # Adam needs more than SOAP, and these are quick
    trainer = Trainer(recipe, 4 * steps, objective, objective)
    first, *_, last = (trainer.step() for _ in range(steps))
    assert first.keys() - {"total"} == {name for name, weight in recipe.weights.items() if weight}
    assert last["total"] < 0.99 * first["total"]

    with whole_folder(home / "models/packs" / f"own-{preset}") as folder:
        objective.export(folder)
    engine, method = afs.load(f"own-{preset}"), "hires" if preset == "hires" else "afs"
    assert (engine.pack.manifest.space == local.pack.manifest.space) == (preset != "compact")
    small = local.sample(14).image.resize((400, 400))  # so that the preview draws it
    own, shipped = (
        e.swap(portraits[0], small, method=method, composite=preset != "paper") for e in (engine, local)
    )
    assert difference(own.image, shipped.image) > 0.05, "the pack must use what was trained"


def test_alterations_change_every_version_alike_and_report_what_they_cover(prepare):
    samples = prepare("compositor")[1].samples
    torch.manual_seed(0)
    rows = samples.draw("bare", 12)
    frames = samples.frames(rows)
    (first, same, other), covered = altered([frames, frames, -frames], samples.meshes[rows], samples)
    assert torch.equal(first, same) and first.abs().max() <= 1
    apart = (first - other).abs().mean(1, keepdim=True)
    assert apart[covered > 0.999].mean() < 0.1 * apart[covered < 0.001].mean()
