"""Counts a run's files, and shows how it is going: to a terminal, to a log and to Prometheus."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from tqdm import tqdm

from afs.batch.records import Record
from afs.errors import extra

MOST_NOTES = 100  # lines about single files. The report has them all
LOG_SECONDS = 60  # between lines of progress, where there is no terminal


@dataclass
class Summary:
    files: Counter[str] = field(
        default_factory=Counter
    )  # by status, with "already_done" apart from "written"
    reasons: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        files = self.files
        rest = [f"{files[s]} {s.replace('_', ' ')}" for s in ("not_media", "skipped") if files[s]]
        always = (
            f"{files['written']} written, {files['already_done']} already done, {files['refused']} failed"
        )
        return ", ".join([always, *rest])


class Progress:
    def __init__(self) -> None:
        self.summary, self.notes, self.waiting = Summary(), 0, 0

    def count(self, record: Record, made_now: bool = False) -> None:
        old = record.status == "written" and not made_now
        self.summary.files["already_done" if old else record.status] += 1
        if record.reason:
            self.summary.reasons[record.reason] += 1
        for note in () if old else _notes(record):
            self.notes += 1
            if self.notes <= MOST_NOTES:
                line = f"{record.file}: {note}"  # a name must not steer the terminal
                tqdm.write("".join(c if c.isprintable() else "?" for c in line), sys.stderr)
            elif self.notes == MOST_NOTES + 1:
                tqdm.write("The report has the rest.", sys.stderr)

    def follow(self, records: Iterator[Record], waiting: int) -> Iterator[Record]:
        """Passes on the records of the `waiting` files, and counts each."""
        self.waiting, started, logged = waiting, 0.0, 0.0
        with tqdm(records, total=waiting, unit="file", smoothing=0.01, disable=None) as bar:
            for done, record in enumerate(bar):
                self.waiting -= 1
                self.count(record, made_now=record.result is not None)
                now = time.monotonic()
                if not done:  # the wait for the workers to start says nothing of their pace
                    started = logged = now
                elif bar.disable and now - logged >= LOG_SECONDS:
                    rate = done / (now - started)
                    line = tqdm.format_meter(done + 1, waiting, now - started, 0, unit="file", rate=rate)
                    print(line, file=sys.stderr, flush=True)
                    logged = now
                yield record

    @contextmanager
    def exported(self, port: int) -> Iterator[None]:
        with extra("batch"):
            from afs.batch.metrics import serving
        with serving(port, self.summary.files, lambda: self.waiting):
            yield


def _notes(record: Record) -> Iterator[str]:
    if record.status == "refused":
        yield str(record.message)
    result = record.result or {}
    for face in result.get("faces", ()):
        if face["reason"]:
            yield f"face {face['index']} at {tuple(face['box'])} {face['action']} ({face['reason']})"
    for start, end in result.get("not_swapped", ()):
        yield f"a face is not swapped from {start:.2f} to {end:.2f} s"
