"""Saves a finished run's report where the user asks: as it is, as one JSON document, or as a page."""

import io
from pathlib import Path

from PIL import Image

from afs.batch.journal import REPORT
from afs.batch.records import Record
from afs.batch.worker import Work
from afs.sdk.reports import Report
from afs_models.errors import InvalidInputError
from afs_models.files import write_whole


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".jsonl", ".json", ".html"):
        raise InvalidInputError(f"{path}: a report's name must end in .jsonl, .json or .html")


def save(work: Work, path: Path) -> None:
    lines, suffix = work.outputs.read(REPORT), path.suffix.lower()
    if suffix == ".jsonl":
        return write_whole(path, lines)
    review = Report()
    for record in map(Record.parse, lines.splitlines()):
        photo, facts = f"{work.inputs}/{record.file}", record.result or {}
        if record.output:
            shown = suffix == ".html" and "size" in facts
            image = Image.open(io.BytesIO(work.outputs.read(record.output))) if shown else None
            review.add_written(photo, f"{work.outputs}/{record.output}", facts, image)
        elif record.status == "refused":
            review.add_failure(photo, str(record.reason), str(record.message))
    review.save(path)
