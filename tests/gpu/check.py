"""`make gpu-check`: compares each pack on a GPU with the CPU, and times its swaps alone and in batches.

It needs the local extra and the cached models, but no Ray, pytest or network. It exits with 1 if a picture differs.
"""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import torch

import afs
from afs.bench.inputs import Inputs
from afs.bench.stages import BATCH, StagedSwaps
from afs.bench.timing import HEADING, NAME_WIDTH, show, timed
from afs.settings import read_settings
from tests.gpu.comparisons import LEAST_PSNR, agreement, calls_for
from tests.gpu.packs import link_models, provide

FAMILIES = ("compact", "paper", "hires")
EFFORT = {"cuda": (20, BATCH), "cpu": (1, 2)}  # timed rounds, and swaps in a batch
NO_GPU = "NO GPU WAS MEASURED: torch sees none, so the same code runs on the CPU."


def precisions(device):
    """A CPU without bfloat16 would take hours to imitate it."""
    return ("fp32", "bf16") if device == "cuda" or torch.cpu._is_avx512_bf16_supported() else ("fp32",)


def check_pack(family, load, device, inputs):
    """Returns the names of the calls that differ."""
    calls, reference, failures = calls_for(family, inputs), load(device="cpu", precision="fp32"), []
    expected = {name: call(reference) for name, call in calls.items()}
    del reference
    for precision in precisions(device):
        engine, path = load(device=device, precision=precision), f"{family}, {device}, {precision}"
        print(f"\n{path}, against the CPU's fp32")
        for name, call in calls.items():
            level = agreement(expected[name], call(engine))
            print(f"{name:{NAME_WIDTH}}{level:9.1f} dB", "ok" if level > LEAST_PSNR else "FAILED", flush=True)
            failures += [] if level > LEAST_PSNR else [f"{path}: {name}"]
        if "afs" in engine.get_pack().methods:
            time_swaps(engine, inputs, *EFFORT[device])
    return failures


def time_swaps(engine, inputs, rounds, batch):
    """JPEG to JPEG, with detection and the screen. The paper pack gets aligned photos, as its authors' code does."""
    aligned = engine.get_pack().family == "paper"
    print(HEADING.partition("GFLOP")[0].rstrip())
    for count in (1, batch):
        swaps = StagedSwaps(engine.stages, inputs.aligned if aligned else inputs.portraits, count, aligned)
        show(f"a swap, in batches of {count}", timed(swaps, rounds, items=count))


def check(device, cache, scratch):
    link_models(cache, models := scratch / "models")
    load = partial(afs.load, models=models, data=scratch / "data")
    inputs, failures = Inputs(load("compact", device="cpu", precision="fp32"), scratch), []
    for family in FAMILIES:
        if not provide(family, cache, models):
            print(f"\nThe cache lacks the {family} pack, so it runs on seeded stand-in weights.", flush=True)
        failures += check_pack(family, partial(load, family), device, inputs)
    return failures


def main():
    cache, device = read_settings().models, "cuda" if torch.cuda.is_available() else "cpu"
    measured = f"Measured on {torch.cuda.get_device_name()}." if device == "cuda" else NO_GPU
    print(measured, f"torch {torch.__version__}, CPU threads: {torch.get_num_threads()}.", flush=True)
    # Other settings could name a store on the network.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("AFS_")}
    with patch.dict(os.environ, plain, clear=True), TemporaryDirectory() as scratch:
        failures = check(device, cache, Path(scratch))
    print(f"\n{measured}")
    if failures:
        sys.exit("\n".join([f"Under {LEAST_PSNR} dB:", *failures]))
    print(f"Every picture is within {LEAST_PSNR} dB of the CPU's fp32.")


if __name__ == "__main__":
    main()
