"""Times every operation of an engine, on photos made from generated faces."""

import io
import os
import platform
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from afs.engine import Engine
from afs_models.arithmetic import Move

Timing = dict[str, float]


def portrait(face: Image.Image, width: int, height: int) -> bytes:
    """A JPEG in which the aligned frame takes 55% of the height, as in a studio portrait."""
    photo, side, file = Image.new("RGB", (width, height), "lightgrey"), height * 55 // 100, io.BytesIO()
    photo.paste(face.resize((side, side)), ((width - side) // 2, height // 5))
    photo.save(file, "jpeg", quality=92)
    return file.getvalue()


def timed(call: Callable[[], object], rounds: int, callers: int = 1) -> Timing:
    def once(_: int) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    once(0)
    start = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        seconds = list((pool.map if callers > 1 else map)(once, range(max(rounds, 2 * callers))))
    p50, p90, p99 = np.percentile(seconds, [50, 90, 99]) * 1000
    return {
        "p50_ms": p50,
        "p90_ms": p90,
        "p99_ms": p99,
        "per_second": len(seconds) / (time.perf_counter() - start),
    }


def benchmark(engine: Engine, rounds: int, concurrency: Sequence[int]) -> dict[str, Any]:
    """Prints each figure as it comes. Pictures go in and come out as JPEG."""
    faces = [engine.sample(seed).image for seed in (101, 102)]
    source, target = (portrait(face, 1350, 1350) for face in faces)
    small, large = portrait(faces[1], 400, 400), portrait(faces[1], 4000, 3000)
    latent = engine.invert(source)
    calls: dict[str, Callable[[], object]] = {
        "swap, 1350 px": lambda: engine.swap(source, target, format="jpeg"),
        "swap, 400 px target": lambda: engine.swap(source, small, format="jpeg"),
        "swap, 12 MP target": lambda: engine.swap(source, large, format="jpeg"),
        "swap, latent source": lambda: engine.swap(latent, target, format="jpeg"),
        "mix of 2 and 1": lambda: engine.mix([source, target], [target], format="jpeg"),
        "chain of 3": lambda: list(engine.chain(source, [target] * 3, format="jpeg")),
        "anonymize": lambda: engine.anonymize(target, format="jpeg"),
        "invert": lambda: engine.invert(source),
        "decompose": lambda: engine.decompose(latent, format="jpeg"),
        "edit": lambda: engine.edit(latent, [Move("style", 0, 1)], format="jpeg"),
        "sample": lambda: engine.sample(1, format="jpeg"),
    }
    plan = [(name, call, 1) for name, call in calls.items()]
    plan += [(f"swap, {n} callers", calls["swap, 1350 px"], n) for n in concurrency if n > 1]
    timings = {}
    print(f"{'':24}{'p50 ms':>9}{'p90 ms':>9}{'p99 ms':>9}{'a second':>9}")
    for name, call, callers in plan:
        timings[name] = timed(call, rounds, callers)
        print("{:24}{:9.0f}{:9.0f}{:9.0f}{:9.2f}".format(name, *timings[name].values()), flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"peak memory of this process: {peak:.0f} MB")
    return {"machine": platform.machine(), "cpus": os.cpu_count(), "peak_mb": peak, "timings": timings}
