"""Times a step of the paper's recipe on two pairs, without LPIPS, which would need a download."""

from functools import partial

from afs.bench.bench import Bench
from afs.bench.floor import against_floor
from afs.sdk.local import LocalEngine
from afs.train.latents import generated
from afs_models.packs.pack import Pack
from afs_models.training.objectives.paper import PaperObjective
from afs_models.training.recipe import PRESETS
from afs_models.training.trainer import Trainer


def time_training(bench: Bench) -> None:
    assert isinstance(bench.engine, LocalEngine), "a server does not train"
    served, rounds = bench.engine.pack, bench.slow_rounds
    pack = Pack(served.folder, served.models, str(served.device), "fp32")
    recipe = PRESETS["paper"].changed({"lpips": 0}, batch=2)
    objective = PaperObjective(recipe, pack, generated(pack, 16), None, None)
    trainer = Trainer(recipe, rounds + 2, objective, objective)
    bench.record("training step", partial(against_floor, trainer.step, rounds, pack))
