"""Times a call, and prints its row of a table."""

import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

Timing = dict[str, float]
NAME_WIDTH = 34
HEADING = (
    f"{'':{NAME_WIDTH}}{'p50 ms':>9}{'p90 ms':>9}{'p99 ms':>9}{'a second':>9}{'GFLOP':>9}{'floor ms':>9}"
)


def timed(call: Callable[[], object], rounds: int, callers: int = 1, items: int = 1) -> Timing:
    """After one call to warm up. The figures are for each of a call's `items`, such as a video's frames."""

    def once(_: int) -> float:
        start = time.perf_counter()
        call()
        return (time.perf_counter() - start) / items

    once(0)
    start = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        seconds = list((pool.map if callers > 1 else map)(once, range(max(rounds, 2 * callers - 1))))
    p50, p90, p99 = np.percentile(seconds, [50, 90, 99]) * 1000
    rate = items * len(seconds) / (time.perf_counter() - start)
    return {"p50_ms": p50, "p90_ms": p90, "p99_ms": p99, "per_second": rate}


def show(name: str, timing: Timing) -> None:
    print(f"{name:{NAME_WIDTH}}", *(f"{value:9.1f}" for value in timing.values()), sep="", flush=True)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
