"""Times a run over a folder, with its listing, journal and report. The figures are for each photo."""

import io
from contextlib import redirect_stderr
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from afs.batch import run as batch
from afs.batch.in_process import on_this_machine, through_server
from afs.batch.places.folder import Folder
from afs.batch.progress import Progress
from afs.batch.tasks import Anonymize, Swap, Task
from afs.batch.worker import Work
from afs.bench.bench import Bench
from afs_models.errors import InvalidInputError

PHOTOS = 24


def time_folders(bench: Bench) -> None:
    photos, portraits = bench.inputs.folder / "photos", bench.inputs.portraits
    photos.mkdir(exist_ok=True)
    for n in range(PHOTOS):
        (photos / f"{n}.jpg").write_bytes(portraits[n % 2])
    for name, task in (("swap", Swap(bench.engine.invert(portraits[0]))), ("anonymize", Anonymize())):
        bench.time_slow(f"folder {name}, a 1350 px photo", partial(_run, bench, task, photos), PHOTOS)


def _run(bench: Bench, task: Task, photos: Path) -> None:
    """Into a new folder each time, or it would find all done. Its progress bar would break up the table."""
    executor, progress = through_server if bench.remote else on_this_machine, Progress()
    with TemporaryDirectory() as outputs, redirect_stderr(io.StringIO()):
        work = Work(task, Folder(photos), Folder(Path(outputs)))
        batch.run(work, partial(executor, work, bench.engine, None), progress)
    if progress.summary.files["written"] < PHOTOS:
        raise InvalidInputError(f"{progress.summary} ({', '.join(progress.summary.reasons)})")
