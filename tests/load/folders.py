"""Measures folder runs: `python -m tests.load.folders photos 2000`, or `... listing 100000`.

`photos` compares a loop over `engine.swap`, a run in process and a run on Ray Data. `listing` times a
resumed run that has nothing left to do. A run is timed as a whole command, and the loop without its start.
"""

import os
import shutil
import sys
import time
from contextlib import contextmanager, suppress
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


@contextmanager
def measured(name, count):
    """Gives a dict to fill with each process's CPU seconds. Prints them, the time, and what others took."""
    start, cpu = time.monotonic(), {}
    psutil.cpu_percent()
    yield cpu
    seconds, own = time.monotonic() - start, sum(cpu.values())
    others = psutil.cpu_percent() / 100 * os.cpu_count() - own / seconds
    print(
        f"{name}: {count} in {seconds:.1f} s, {count / seconds:.2f} a second, {1000 * own / count:.2f} ms of CPU "
        f"each; other programs took {others:.2f} cores",
        flush=True,
    )


def swap(name, count, *options):
    peak = 0
    with measured(name, count) as cpu:
        command = psutil.Popen([sys.executable, "-m", "afs", "swap", "source.jpg", "in", "-o", *options])
        while command.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, command.memory_info().rss)
                cpu |= {p.pid: sum(p.cpu_times()[:2]) for p in (command, *command.children(recursive=True))}
            with suppress(psutil.TimeoutExpired):
                command.wait(1)
        assert command.returncode == 0, f"{name} failed"
    print(f"{name}: at most {peak / 2**20:.0f} MB in the command's own process", flush=True)


def generated(engine, count):
    engine.sample(18, format="jpeg").save("source.jpg")
    faces = (engine.sample(seed).image for seed in range(count))
    return [encoded(scene(SIZE, (face, FACE_SIDE, 28, 28)), "jpeg", quality=90) for face in faces]


def photos(count):
    people = generated(engine := afs.load(), PEOPLE)
    filled(Path("in"), {f"{n}.jpg": people[n % PEOPLE] for n in range(count)})
    swap("in process", count, "threads")
    swap("Ray Data", count, "ray", "--workers", str(os.cpu_count()))
    engine.swap("source.jpg", "in/0.jpg")
    with measured("loop", count // 4) as cpu:  # its pace is steady, so a part will do
        before = time.process_time()
        for n in range(count // 4):
            engine.swap("source.jpg", f"in/{n}.jpg", format="jpeg").save(f"loop/{n}.jpg")
        cpu["loop"] = time.process_time() - before


def listing(count):
    """One photo is swapped. The other inputs, outputs and records are copies of its own."""
    filled(Path("in"), {"0.jpg": generated(afs.load(), 1)[0]})
    swap("one photo", 1, "out")
    first, inputs = records(Path("out"))["0.jpg"], Folder(Path("in"))
    with Path("out", REPORT).open("ab") as report:
        for name in (f"{n}.jpg" for n in range(1, count)):
            for folder in ("in", "out"):
                shutil.copyfile(f"{folder}/0.jpg", f"{folder}/{name}")
            own = {"file": name, "output": name, "version": inputs.entry(name).version}
            report.write(Record(**first | own).line())
    swap("resumed", count, "out")
    Path("out", REPORT).unlink()
    swap("resumed without records", count, "out")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        {"photos": photos, "listing": listing}[sys.argv[1]](int(sys.argv[2]))
