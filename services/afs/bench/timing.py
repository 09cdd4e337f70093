"""Times a call, and prints its row of a table."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

Timing = dict[str, float]
HEADING = f"{'':24}{'p50 ms':>9}{'p90 ms':>9}{'p99 ms':>9}{'a second':>9}{'GFLOP':>9}{'floor ms':>9}"


def timed(call: Callable[[], object], rounds: int, callers: int = 1) -> Timing:
    def once(_: int) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    once(0)
    start = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        seconds = list((pool.map if callers > 1 else map)(once, range(max(rounds, 2 * callers - 1))))
    p50, p90, p99 = np.percentile(seconds, [50, 90, 99]) * 1000
    rate = len(seconds) / (time.perf_counter() - start)
    return {"p50_ms": p50, "p90_ms": p90, "p99_ms": p99, "per_second": rate}


def shown(name: str, timing: Timing) -> Timing:
    print(f"{name:24}", *(f"{value:9.1f}" for value in timing.values()), sep="", flush=True)
    return timing


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
