"""Runs in a pod: CALLERS swap, each with a PAUSE between calls, until a line comes in or half an hour is over."""

import json
import select
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import afs

callers, pause, stop = int(sys.argv[1]), float(sys.argv[2]), Event()
engine = afs.connect("afs:9000", retries=0)
source, target = engine.sample(18).latent, engine.sample(0, format="jpeg").data


def call():
    ends = Counter()
    while not stop.wait(pause):
        try:
            ends["OK" if engine.swap(source, target, format="jpeg").faces else "no face"] += 1
        except afs.AfsError as error:
            ends[str(error)] += 1
    return ends


with ThreadPoolExecutor(callers) as pool:
    calls = [pool.submit(call) for _ in range(callers)]
    print("started", flush=True)
    select.select([sys.stdin], [], [], 1800)
    stop.set()
print(json.dumps(sum((call.result() for call in calls), Counter())))
