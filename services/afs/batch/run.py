"""One run: claim the output, list the files, do those that are left, and write the report."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager

from afs.batch.journal import PARTS, Journal
from afs.batch.ledger import Ledger
from afs.batch.places.place import STAMP, Entry, Place
from afs.batch.progress import Progress
from afs.batch.records import Record
from afs.batch.stamp import check_free
from afs.batch.worker import Work
from afs_models.errors import InvalidInputError

# Gives a record for each file that waits in the ledger. Each is in the ledger before the next is asked for.
Executor = Callable[[Ledger], Generator[Record]]


def check_places(work: Work) -> None:
    """Before the models load."""
    for place in filter(None, (work.outputs, work.mattes)):
        if place.holds(work.inputs):
            raise InvalidInputError(f"{place} holds the inputs; choose another folder")
    if work.mattes and (work.mattes.holds(work.outputs) or work.outputs.holds(work.mattes)):
        raise InvalidInputError(f"the mattes need a folder of their own, beside {work.outputs}")
    if next(work.inputs.entries(), None) is None:
        raise InvalidInputError(f"{work.inputs} holds no files")


@contextmanager
def claimed(work: Work, stamp: bytes, released: list[bytes]) -> Iterator[None]:
    """Holds the outputs, if they are new or this task's. `released` is what version 0.1.0 called it."""
    places = list(filter(None, (work.outputs, work.mattes)))
    for place in places:
        check_free(place, [stamp, *released])
    with ExitStack() as held:
        for place in places:
            held.enter_context(place.held())
            place.write(STAMP, stamp)
        yield


def run(work: Work, execute: Executor, progress: Progress) -> None:
    with closing(Ledger()) as ledger:
        journal = _listed(work, ledger)
        journal.begin()
        for record in ledger.plan():
            progress.count(record)
        if waiting := ledger.count_waiting():
            try:
                with closing(execute(ledger)) as records:
                    for record in progress.follow(records, waiting):
                        ledger.add(record)
                        journal.add(record)
            finally:
                journal.save()
        journal.finish(ledger.report(), vars(progress.summary))


def _listed(work: Work, ledger: Ledger) -> Journal:
    """Fills the ledger with what is there now, and with what earlier runs recorded."""
    own = tuple(
        f"{place.address.relative_to(work.inputs.address)}/"
        for place in (work.outputs, work.mattes)
        if place and work.inputs.holds(place)
    )
    ledger.add_inputs(found for found in work.inputs.entries() if not _name(found).startswith(own))
    ledger.add_outputs(_files(work.outputs), is_matte=False)
    if work.mattes:
        ledger.add_outputs(_files(work.mattes), is_matte=True)
    journal = Journal(work.outputs, ledger.outputs_below(PARTS))
    for record in journal.earlier():
        ledger.add(record)
    return journal


def _name(found: Entry | Record) -> str:
    return found.name if isinstance(found, Entry) else found.file


def _files(place: Place) -> Iterator[Entry]:
    return (found for found in place.entries() if isinstance(found, Entry))
