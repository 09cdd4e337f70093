"""Mixed and bad calls at a steady rate, while a replica of each stage and the store are killed in turn.

    python -m tests.load.soak [--minutes 30] [--rate 1]

It starts its own server and MinIO on this machine, and fails if a call is lost or memory grows.
"""

import argparse
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from tests.support.pictures import encoded, scene
from tests.support.processes import Minio
from tests.support.service import STAGES, interrupted_jobs, outcome, repeating, replicas, resident, serving

SETTINGS = {stage: {"min_replicas": 2, "threads": 1} for stage in STAGES}
SETTINGS["style"]["batch_wait"] = 0.2  # or it would be too quick to be caught with a job
KILLS = 12  # so that the gateway and one replica of each stage live through it all, and show any leak
STORE_DOWN_SECONDS = 15
MOST_GROWTH = 1.05  # of memory, from the second quarter of the run to the last


def call_mix(server):
    """name -> (weight, the right outcome, the call). The client never retries."""
    client = server.client(retries=0)
    faces = [client.sample(seed).image for seed in (18, 0)]
    source, target = (encoded(scene((800, 600), (face, 500, 100, 50)), "jpeg") for face in faces)
    large = encoded(scene((6000, 4000), (faces[1], 2000, 500, 500)), "jpeg")
    blank, stored = encoded(scene((300, 300))), client.create_face(source)

    def store_and_delete():
        client.delete_face(client.get_face(client.create_face(target).id))

    return {
        "swap": (40, "OK", partial(client.swap, source, target)),
        "swap, 24 megapixels": (2, "OK", partial(client.swap, source, large)),
        "mix": (6, "OK", partial(client.mix, [source, target], [target])),
        "chain": (4, "OK", lambda: list(client.chain(source, [target, source]))),
        "anonymize": (3, "OK", partial(client.anonymize, target)),
        "sample": (10, "OK", partial(client.sample, 7, format="jpeg")),
        "stored face: swap": (10, "OK", partial(client.swap, stored, target)),
        "stored face: create, delete": (5, "OK", store_and_delete),
        "no face": (5, "NO_FACE", partial(client.swap, source, blank)),
        "cut short": (5, "BAD_IMAGE", partial(client.swap, source, target[:2000])),
        "wrong token": (5, "UNAUTHENTICATED", partial(server.client("wrong", retries=0).sample, 1)),
        "short deadline": (5, "DEADLINE_EXCEEDED", partial(server.client(timeout=0.02).swap, source, large)),
    }


class Killer:
    def __init__(self, server, minio, start_swap):
        self.start_swap = start_swap
        self.server, self.minio, self.turns = server, minio, cycle([*STAGES, "store"])
        self.kills, self.outages = Counter(), []

    def __call__(self):
        if (victim := next(self.turns)) == "store":
            start = time.monotonic()
            self.minio.process.kill()
            time.sleep(STORE_DOWN_SECONDS)
            self.minio.start()
            self.outages.append((start, time.monotonic()))
        else:
            replica = max(replicas(self.server, victim), key=lambda process: process.create_time())
            burst = [self.start_swap() for _ in range(10)]  # so that it dies with jobs in flight
            next(as_completed(burst))
            time.sleep(0.1)
            replica.kill()
        self.kills[victim] += 1

    def store_was_down(self, start, end):
        return any(start < up and down < end for down, up in self.outages)


def timed(name, call):
    start = time.monotonic()
    return name, outcome(call), start, time.monotonic()


def soak(server, minio, seconds, rate):
    mix, calls, memory, chance = call_mix(server), [], [], random.Random(0)
    names = chance.choices(list(mix), [weight for weight, *_ in mix.values()], k=int(seconds * rate))

    def measure():
        memory.append((sum(map(resident, server.descendants())), resident(replicas(server, "gateway")[0])))

    def start(name):
        calls.append(call := pool.submit(timed, name, mix[name][2]))
        return call

    killer = Killer(server, minio, partial(start, "swap"))
    with ThreadPoolExecutor(40) as pool, repeating(killer, seconds / (KILLS + 1)), repeating(measure, 5):
        for name in names:
            start(name)
            time.sleep(1 / rate)
    ends = [call.result() for call in calls]

    verdicts = Counter()
    for name, end, *span in ends:
        excused = end == "STORE_UNAVAILABLE" and name.startswith("stored") and killer.store_was_down(*span)
        verdicts["right" if end == mix[name][1] else "store down" if excused else f"LOST {name}: {end}"] += 1
    swaps = [end - start for name, _, start, end in ends if name == "swap"]
    print(f"{len(ends)} calls: {dict(verdicts)}\nkilled: {dict(killer.kills)}")
    print(f"jobs that were on a killed replica: {interrupted_jobs(server)}")
    print(
        f"swap: median {median(swaps):.2f} s, 99% {quantiles(swaps, n=100)[98]:.1f} s, most {max(swaps):.1f} s"
    )
    flat, quarter = True, len(memory) // 4
    for what, series in zip(("all processes", "gateway"), zip(*memory, strict=True), strict=True):
        medians = [median(series[n * quarter : (n + 1) * quarter]) for n in range(4)]
        print(f"{what}, median MiB in each quarter: {medians}")
        flat &= medians[3] <= MOST_GROWTH * medians[1]
    return flat and set(verdicts) <= {"right", "store down"}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=float, default=1, help="calls a second")
    given = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        Minio(Path(folder)) as minio,
        serving(Path(folder), SETTINGS, minio.settings("soak")) as server,
    ):
        sys.exit(not soak(server, minio, given.minutes * 60, given.rate))
