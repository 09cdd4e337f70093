"""Times the stages of one swap, and a training step, against the floor that their arithmetic sets."""

from collections.abc import Callable
from dataclasses import replace

import torch
import torch.nn.functional as F
from torch.utils.flop_counter import FlopCounterMode

from afs.bench.operations import portrait
from afs.bench.timing import Timing, shown, timed
from afs.sdk.local import LocalEngine
from afs.train.latents import generated
from afs_models.arithmetic import Form
from afs_models.media.source import PhotoFile
from afs_models.packs.pack import Pack
from afs_models.stages.jobs import FaceToRender, FileOutput, InversionJob, SynthesisJob
from afs_models.training.objectives.paper import PaperObjective
from afs_models.training.recipe import PRESETS
from afs_models.training.trainer import Trainer


def _gflop(call: Callable[[], object]) -> float:
    """Of torch's networks alone: detection, the screen and image work have no such count."""
    with FlopCounterMode(display=False) as counter:
        call()
    return counter.get_total_flops() / 1e9


def _against_floor(name: str, call: Callable[[], object], rounds: int, pack: Pack) -> Timing:
    """The floor is the call's operations at the pace of one large convolution."""
    x, weight = (
        torch.randn(shape, device=pack.device, dtype=pack.dtype).to(memory_format=torch.channels_last)
        for shape in ((1, 256, 128, 128), (256, 256, 3, 3))
    )

    def convolve() -> float:
        return F.conv2d(x, weight, padding=1)[0, 0, 0, 0].item()  # which waits for a GPU

    gflop, pace = _gflop(call), timed(convolve, 5)["p50_ms"] / _gflop(convolve)
    return shown(name, timed(call, rounds) | {"gflop": gflop, "floor_ms": gflop * pace})


def time_stages(engine: LocalEngine, rounds: int) -> dict[str, Timing]:
    """Each call decodes its photos afresh, as a replica does."""
    stages, (source, target) = engine.stages, (PhotoFile(portrait(engine, n), "photo") for n in (101, 102))
    who, where = (seen.faces[0] for seen in stages.inversion([InversionJob(source), InversionJob(target)]))
    form = Form([(1, who.latent.code)], [(1, where.latent.code)])
    face = FaceToRender(stages.styles([form])[0], where, who.latent.embedding)
    calls: dict[str, Callable[[], object]] = {
        "inversion of 2 photos": lambda: stages.inversion(
            [InversionJob(replace(f)) for f in (source, target)]
        ),
        "style": lambda: stages.styles([form]),
        "synthesis": lambda: stages.synthesis(
            [SynthesisJob([face], FileOutput(), replace(target), composite=True)]
        ),
    }
    return {name: _against_floor(name, call, rounds, engine.pack) for name, call in calls.items()}


def time_training(engine: LocalEngine, rounds: int) -> dict[str, Timing]:
    """A step of the paper's recipe on two pairs, without LPIPS, which would need a download."""
    pack = Pack(engine.pack.folder, engine.pack.models, str(engine.pack.device), "fp32")
    recipe = PRESETS["paper"].changed({"lpips": 0}, batch=2)
    objective = PaperObjective(recipe, pack, generated(pack, 16), None, None)
    trainer = Trainer(recipe, rounds + 2, objective, objective)
    return {"training step": _against_floor("training step", trainer.step, rounds, pack)}
