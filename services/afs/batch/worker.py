"""Takes one file from its input to its output. The same code runs in this process and on Ray."""

import errno
import io
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from afs.batch.cast import Register, SharedCast
from afs.batch.kinds import HEAD_BYTES, PHOTO, Kind, animation_kind, kind_of
from afs.batch.ledger import Job
from afs.batch.names import output_name
from afs.batch.places.place import Entry, Place
from afs.batch.records import UNREADABLE, UNSUPPORTED_FORMAT, UNWRITABLE, Record
from afs.batch.tasks import Task
from afs.errors import RecordError, UnauthenticatedError, UnavailableError
from afs.sdk.engine import Engine
from afs.storage.store import confined_key
from afs_models import limits
from afs_models.errors import AfsError, ModelError
from afs_models.media.encode import format_of

# Failures that every other file would meet as well, and which therefore end the run.
FATAL = (UnavailableError, UnauthenticatedError, ModelError, RecordError)
FATAL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


@dataclass(frozen=True)
class Work:
    """All that a worker is told."""

    task: Task
    inputs: Place
    outputs: Place
    mattes: Place | None = None


class _RefusalError(Exception):
    def __init__(self, reason: str, message: str) -> None:
        self.reason, self.message = reason, message


class Worker:
    def __init__(self, work: Work, engine: Engine, register: Register) -> None:
        self.work, self.engine, self.cast = work, engine, SharedCast(register)
        self.stopping = threading.Event()

    def each(self, jobs: Iterable[Job], at_once: int) -> Generator[Record]:
        """In the order in which they end. Only a few jobs are taken ahead."""
        if at_once == 1:
            yield from map(self._attempt, jobs)
            return
        in_flight = set[Future[Record]]()
        with ThreadPoolExecutor(at_once) as pool:
            try:
                for job in jobs:
                    if len(in_flight) >= 2 * at_once:
                        done, in_flight = wait(in_flight, return_when=FIRST_COMPLETED)
                        yield from (future.result() for future in done)
                    in_flight.add(pool.submit(self._attempt, job))
                yield from (future.result() for future in as_completed(in_flight))
            except BaseException:
                self.stopping.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _attempt(self, job: Job) -> Record:
        try:
            record = self._process(job)
        except Exception as error:
            if _is_fatal(error):
                raise
            record = Record(job.entry.name, "refused", *_explained(error))
        return replace(record, version=job.entry.version)

    def _process(self, job: Job) -> Record:
        name, inputs = confined_key(job.entry.name), self.work.inputs
        with _failing_as(UNREADABLE, "cannot read it"):
            kind, data = self._read(job.entry)
        if kind is None:
            return Record(name, "not_media")
        if kind.medium == "unsupported":
            raise _RefusalError(
                UNSUPPORTED_FORMAT, "AFS does not read this kind of photo or video; convert it"
            )
        output, has_matte = output_name(name, kind.suffixes, inputs.entry), self.work.mattes and kind is PHOTO
        matte = output_name(name, [".png"], inputs.entry) if has_matte else None
        record = Record(name, "written", output=output, matte=matte)
        if self._is_done(job, output, matte):
            return record
        result = self._photo(data, output, matte) if kind is PHOTO else self._video(name, output)
        return replace(record, result=result)

    def _read(self, entry: Entry) -> tuple[Kind | None, bytes]:
        """Of all but a photo, only the first bytes."""
        head = self.work.inputs.read(entry.name, HEAD_BYTES) if entry.size else b""
        if (kind := kind_of(head, entry.name)) is not PHOTO:
            return kind, head
        limits.at_most(entry.size, limits.PHOTO_BYTES, "bytes")
        data = self.work.inputs.read(entry.name)
        return animation_kind(data) or PHOTO, data

    def _is_done(self, job: Job, output: str, matte: str | None) -> bool:
        """By a writer that died before it could tell, or by version 0.1.0, which kept no records."""
        found = self.work.outputs.entry(output)
        if found is None or found.version == job.stale or found.modified < job.entry.changed:
            return False
        return not (self.work.mattes and matte) or bool(self.work.mattes.entry(matte))

    def _photo(self, data: bytes, output: str, matte: str | None) -> dict[str, Any]:
        with _unlabelled(self.work.task.label):
            result = self.cast.agreed(
                partial(self.work.task.photo, self.engine, data, format_of(Path(output)))
            )
        with _failing_as(UNWRITABLE, "cannot write its output"):
            if self.work.mattes and matte:  # first, as the output is what says that the file is done
                self.work.mattes.write(matte, result.matte_png)
            self.work.outputs.write(output, result.data)
        size = Image.open(io.BytesIO(result.data)).size  # from the header
        return {"size": size, "faces": [asdict(face) for face in result.report]}

    def _video(self, name: str, output: str) -> dict[str, Any]:
        with (
            _failing_as(UNREADABLE, "cannot read it"),
            self.work.inputs.reading(name) as video,
            _failing_as(UNWRITABLE, "cannot write its output"),
            self.work.outputs.writing(output) as draft,
            _unlabelled(str(video)),
        ):
            result = self.cast.agreed(partial(self.work.task.video, self.engine, video, draft, self._go_on))
        return {"frames": result.frames, "not_swapped": result.not_swapped}

    def _go_on(self, share: float) -> None:
        """A run that is ending does not wait for a long video."""
        if self.stopping.is_set():
            raise CancelledError


def _is_fatal(error: Exception) -> bool:
    return isinstance(error, FATAL) or (isinstance(error, OSError) and error.errno in FATAL_ERRNOS)


def _explained(error: Exception) -> tuple[str, str]:
    """A reason and a message. That of a bug is left out, as it could hold a face's numbers."""
    if isinstance(error, _RefusalError):
        return error.reason, error.message
    if isinstance(error, AfsError):
        return error.reason, str(error)
    return AfsError.reason, f"AFS failed on it with {type(error).__name__}; run it alone to see where"


@contextmanager
def _failing_as(reason: str, message: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if _is_fatal(error):
            raise
        raise _RefusalError(reason, f"{message} ({error.strerror or error})") from error


@contextmanager
def _unlabelled(label: str) -> Iterator[None]:
    """The record names the file, and better than the engine can."""
    try:
        yield
    except AfsError as error:
        raise type(error)(str(error).removeprefix(f"{label}: ")) from error.__cause__
