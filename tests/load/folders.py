"""Measures folder runs: `python -m tests.load.folders photos 2000`, or `... listing 100000`.

`photos` compares a loop over `engine.swap`, a run in process and a run on Ray Data. `listing` times a
resumed run that has nothing left to do. Each figure is of a whole command, with its start.
"""

import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import afs
from afs.batch.journal import REPORT
from afs.batch.places.folder import Folder
from afs.batch.records import Record
from tests.support.pictures import encoded, scene
from tests.support.runs import filled, records

PEOPLE, SIZE, FACE_SIDE = 20, (256, 256), 200
LOOP = """
import afs, pathlib
engine = afs.load()
for photo in pathlib.Path("in").iterdir():
    engine.swap("source.jpg", photo, format="jpeg").save(pathlib.Path("loop", photo.name))
"""
SWAP = ["-m", "afs", "swap", "source.jpg", "in", "-o"]


def measured(name, count, *arguments):
    """Prints the time, the CPU time of all its processes, and how busy other programs kept the machine."""
    start, cpu, peak = time.monotonic(), {}, 0
    psutil.cpu_percent()
    command = psutil.Popen([sys.executable, *arguments])
    while command.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, command.memory_info().rss)
            cpu |= {p.pid: sum(p.cpu_times()[:2]) for p in (command, *command.children(recursive=True))}
        with suppress(psutil.TimeoutExpired):
            command.wait(0.5)
    seconds, own = time.monotonic() - start, sum(cpu.values())
    others = psutil.cpu_percent() / 100 * os.cpu_count() - own / seconds
    print(
        f"{name}: {count} in {seconds:.1f} s, {count / seconds:.2f} a second, {1000 * own / count:.2f} ms of CPU "
        f"each; {peak / 2**20:.0f} MB in the command; {others:.2f} cores went to other programs",
        flush=True,
    )


def generated(count):
    engine = afs.load()
    engine.sample(18, format="jpeg").save("source.jpg")
    faces = (engine.sample(seed).image for seed in range(count))
    return [encoded(scene(SIZE, (face, FACE_SIDE, 28, 28)), "jpeg", quality=90) for face in faces]


def photos(count):
    people = generated(PEOPLE)
    filled(Path("in"), {f"{n}.jpg": people[n % PEOPLE] for n in range(count)})
    measured("in process", count, *SWAP, "threads")
    measured("Ray Data", count, *SWAP, "ray", "--workers", str(os.cpu_count()))
    measured("loop", count, "-c", LOOP)


def listing(count):
    """One photo is swapped. The other inputs, outputs and records are copies of its own."""
    filled(Path("in"), {"0.jpg": generated(1)[0]})
    measured("one photo", 1, *SWAP, "out")
    first, inputs = records(Path("out"))["0.jpg"], Folder(Path("in"))
    with Path("out", REPORT).open("ab") as report:
        for name in (f"{n}.jpg" for n in range(1, count)):
            for folder in ("in", "out"):
                shutil.copyfile(f"{folder}/0.jpg", f"{folder}/{name}")
            own = {"file": name, "output": name, "version": inputs.entry(name).version}
            report.write(Record(**first | own).line())
    measured("resumed", count, *SWAP, "out")
    Path("out", REPORT).unlink()
    measured("resumed without records", count, *SWAP, "out")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        {"photos": photos, "listing": listing}[sys.argv[1]](int(sys.argv[2]))
