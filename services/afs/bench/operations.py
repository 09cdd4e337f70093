"""Times each operation on photos that the pack has. Pictures go in and come out as JPEG."""

from datetime import timedelta
from functools import partial

import numpy as np

from afs.bench import inputs
from afs.bench.bench import Bench
from afs_models.arithmetic import Move
from afs_models.methods import POINTS, POINTS_FRAME

STORED_FOR = timedelta(hours=1)  # should the run be killed before it deletes the face
# Where the points lie makes no difference to the time.
LANDMARKS = np.random.default_rng(0).uniform(0.25, 0.75, (2, POINTS, 2)) * POINTS_FRAME


def time_photos(bench: Bench) -> None:
    engine, (source, target) = bench.engine, bench.inputs.portraits
    if "afs" in bench.pack.methods:
        _time_swaps(bench)
        _time_edits(bench)
    hires = partial(engine.swap, format="jpeg", method="hires")
    if bench.pack.needs_landmarks:
        swap = partial(hires, *bench.inputs.aligned, aligned=True, composite=False, landmarks=LANDMARKS)
        bench.time("swap by HiRes, whole frame", swap)
    elif "hires" in bench.pack.methods:
        bench.time("swap by HiRes", lambda: hires(source, target))
    bench.time("detect", lambda: engine.detect(target))
    bench.time("invert", lambda: engine.invert(source))
    bench.time("sample", lambda: engine.sample(1, format="jpeg"))


def time_callers(bench: Bench) -> None:
    swap = partial(bench.engine.swap, *bench.inputs.portraits, format="jpeg")
    for callers in bench.concurrency:
        if callers > 1:
            bench.time(f"swap, {callers} callers", swap, callers)


def time_crowd(bench: Bench) -> None:
    photo = bench.inputs.crowd
    bench.time_slow(f"anonymize, {inputs.CROWD} faces", lambda: bench.engine.anonymize(photo, format="jpeg"))


def _time_swaps(bench: Bench) -> None:
    engine, (source, target), pair = bench.engine, bench.inputs.portraits, bench.inputs.pair
    small, large = bench.inputs.target(400, 400), bench.inputs.target(4000, 3000)
    swap = partial(engine.swap, format="jpeg")
    stored = engine.create_face(source, "afs bench", ttl=STORED_FOR)
    try:
        bench.time("swap, 1350 px", lambda: swap(source, target))
        bench.time("swap, 400 px target", lambda: swap(source, small))
        bench.time("swap, 400 px, stored source", lambda: swap(stored, small))
        bench.time("swap, 12 MP target", lambda: swap(source, large))
        bench.time("swap, latent source", lambda: swap(stored.latent, target))
    finally:
        engine.delete_face(stored)
    bench.time("swap, aligned", partial(swap, *bench.inputs.aligned, aligned=True))
    bench.time("swap, whole frame", partial(swap, source, target, composite=False))
    bench.time("swap_many of 2", lambda: engine.swap_many([(target, 0), (source, 1)], pair, format="jpeg"))
    bench.time("mix of 2 and 1", lambda: engine.mix([source, target], [target], format="jpeg"))
    bench.time("chain of 3", lambda: list(engine.chain(source, [target] * 3, format="jpeg")))
    bench.time("anonymize", lambda: engine.anonymize(target, format="jpeg"))


def _time_edits(bench: Bench) -> None:
    engine, photo = bench.engine, bench.inputs.portraits[0]
    latent = engine.invert(photo)
    bench.time("decompose", lambda: engine.decompose(latent, format="jpeg"))
    bench.time("edit", lambda: engine.edit(latent, [Move("style", 0, 1)], format="jpeg"))
    for direction in engine.named_directions():
        edit = partial(engine.edit, photo, {direction.name: direction.limit / 2}, format="jpeg")
        bench.time(f"edit of a photo, {direction.name}", edit)
