"""Works out which files are still to do. It is a temporary database, so that memory stays flat."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from afs.batch.places.place import STAMP, STATE, Entry
from afs.batch.records import Record, earlier_output

PAGE = 1000  # jobs read at once

# Names are bytes, as they need not be UTF-8.
TABLES = """
CREATE TABLE inputs (name PRIMARY KEY, size, version, modified, changed, verdict) WITHOUT ROWID;
CREATE TABLE outputs (is_matte, name, version, PRIMARY KEY (is_matte, name)) WITHOUT ROWID;
CREATE TABLE records (name PRIMARY KEY, line) WITHOUT ROWID;
CREATE TABLE waiting (name PRIMARY KEY, stale) WITHOUT ROWID;
"""


class Job(NamedTuple):
    entry: Entry
    stale: str | None  # the version of an output that is known to be out of date


class Ledger:
    def __init__(self) -> None:
        self.db = sqlite3.connect("")  # on disk, and gone when it is closed or its process dies
        self.db.executescript(TABLES)

    def close(self) -> None:
        self.db.close()

    def add_inputs(self, listing: Iterable[Entry | Record]) -> None:
        rows = (
            (os.fsencode(found.name), *found[1:], None)
            if isinstance(found, Entry)
            else (os.fsencode(found.file), None, None, None, None, found.line())
            for found in listing
        )
        self.db.executemany("INSERT OR REPLACE INTO inputs VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._skip_earlier_outputs()

    def _skip_earlier_outputs(self) -> None:
        """Those in any stamped folder below the input. One that the user names as the input is meant."""
        self.db.create_function("skip", 1, lambda name: earlier_output(os.fsdecode(name)).line())
        stamp = f"/{STAMP}".encode()
        stamps = self.db.execute("SELECT name FROM inputs WHERE substr(name, ?) = ?", (-len(stamp), stamp))
        for prefix in [STATE.encode(), *(name.removesuffix(STAMP.encode()) for [name] in stamps)]:
            self.db.execute(
                "UPDATE inputs SET verdict = skip(name) WHERE name >= ? AND name < ?", _range(prefix)
            )

    def add_outputs(self, entries: Iterable[Entry], is_matte: bool) -> None:
        rows = ((is_matte, os.fsencode(entry.name), entry.version) for entry in entries)
        self.db.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)", rows)

    def outputs_below(self, prefix: str) -> list[str]:
        query = "SELECT name FROM outputs WHERE is_matte = 0 AND name >= ? AND name < ?"
        return [os.fsdecode(name) for [name] in self.db.execute(query, _range(prefix.encode()))]

    def add(self, record: Record) -> None:
        """It replaces any earlier record of its file."""
        name = os.fsencode(record.file)
        self.db.execute("INSERT OR REPLACE INTO records VALUES (?, ?)", (name, record.line()))
        self.db.execute("DELETE FROM waiting WHERE name = ?", (name,))

    def plan(self) -> Iterator[Record]:
        """Yields the record of each file that needs no work, and leaves the others waiting."""
        query = "SELECT name, version, verdict, line FROM inputs LEFT JOIN records USING (name) ORDER BY name"
        for name, version, verdict, line in self.db.execute(query):
            record = Record.parse(verdict or line) if verdict or line else None
            if record and (verdict or (record.version == version and self._stands(record))):
                yield record
            else:
                stale = self._output_version(record.output) if record and record.output else None
                self.db.execute("INSERT INTO waiting VALUES (?, ?)", (name, stale))

    def _stands(self, record: Record) -> bool:
        for name, is_matte in ((record.output, False), (record.matte, True)):
            # An input that has appeared since may bear the name which this one's output was given.
            if name and (
                not self._output_version(name, is_matte) or (name != record.file and self._is_input(name))
            ):
                return False
        return record.final

    def _output_version(self, name: str, is_matte: bool = False) -> str | None:
        query = "SELECT max(version) FROM outputs WHERE is_matte = ? AND name = ?"
        return self.db.execute(query, (is_matte, os.fsencode(name))).fetchone()[0]

    def _is_input(self, name: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM inputs WHERE name = ?", (os.fsencode(name),)).fetchone())

    def count_waiting(self) -> int:
        return self.db.execute("SELECT count(*) FROM waiting").fetchone()[0]

    def waiting(self) -> Iterator[Job]:
        """In order of name, and by the page, so that records may be added meanwhile."""
        query = (
            "SELECT name, size, version, modified, changed, stale FROM waiting JOIN inputs USING (name) "
            "WHERE name > ? ORDER BY name LIMIT ?"
        )
        after = b""
        while page := self.db.execute(query, (after, PAGE)).fetchall():
            yield from (Job(Entry(os.fsdecode(name), *facts), stale) for name, *facts, stale in page)
            after = page[-1][0]

    def report(self) -> Iterator[bytes]:
        """A line for each input, once none is waiting."""
        query = "SELECT coalesce(verdict, line) FROM inputs LEFT JOIN records USING (name) ORDER BY name"
        return (line for [line] in self.db.execute(query))


def _range(folder: bytes) -> tuple[bytes, bytes]:
    """What the names below `folder/` lie between, as "0" sorts next after "/"."""
    return folder, folder.removesuffix(b"/") + b"0"
