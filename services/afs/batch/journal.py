"""Keeps a run's records in its output: in parts while it runs, and as one report when it ends.

A bucket cannot be appended to, hence the parts. A record that a kill loses costs little, as a worker
looks for a file's output before it makes one.
"""

import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from afs.batch.places.place import STATE, Place
from afs.batch.records import Record

FORMAT = "afs-batch/1"
REPORT, SUMMARY, PARTS = f"{STATE}report.jsonl", f"{STATE}summary.json", f"{STATE}journal/"
# Parts come a second apart at first, and then by this share of the time so far: a week makes a thousand.
UNSAVED_SHARE = 0.01
MOST_UNSAVED = 1000  # records


class Journal:
    def __init__(self, place: Place, parts: Iterable[str]) -> None:
        self.place, self.unsaved = place, list[Record]()
        self.parts = sorted(name for name in parts if name.removeprefix(PARTS).isdecimal())
        self.started = self.saved = time.monotonic()

    def earlier(self) -> Iterator[Record]:
        """The records of earlier runs, oldest first."""
        for name in (REPORT, *self.parts):
            with suppress(FileNotFoundError), self.place.reading(name) as path, path.open("rb") as lines:
                for line in lines:
                    with suppress(ValueError, TypeError):  # a damaged line is as good as a lost one
                        yield Record.parse(line)

    def begin(self) -> None:
        """A summary is there only while the last run is a finished one."""
        self.place.delete(SUMMARY)

    def add(self, record: Record) -> None:
        self.unsaved.append(record)
        pause = max(1, UNSAVED_SHARE * (self.saved - self.started))
        if len(self.unsaved) >= MOST_UNSAVED or time.monotonic() - self.saved >= pause:
            self.save()

    def save(self) -> None:
        if self.unsaved:
            number = int(self.parts[-1].removeprefix(PARTS)) + 1 if self.parts else 0
            self.place.write(name := f"{PARTS}{number:08}", b"".join(map(Record.line, self.unsaved)))
            self.parts.append(name)
        self.unsaved, self.saved = [], time.monotonic()

    def finish(self, report: Iterable[bytes], summary: Mapping[str, object]) -> None:
        with self.place.writing(REPORT) as draft, draft.open("wb") as file:
            file.writelines(report)
        for name in self.parts:  # oldest first, so that any which a kill leaves agree with the report
            self.place.delete(name)
        self.place.write(SUMMARY, json.dumps({"format": FORMAT, **summary}, indent=2).encode() + b"\n")
