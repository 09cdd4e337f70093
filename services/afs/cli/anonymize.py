"""Commands for someone who must publish photos: find the faces, and replace or hide them."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from afs.cli import options as o
from afs.cli import videos
from afs_models.errors import AfsError, InvalidInputError
from afs_models.methods import Mode

if TYPE_CHECKING:
    from afs.sdk.results import Result
    from afs_models.media.encode import Format

app = o.group()
Threshold = Annotated[
    float | None,
    Option(help="The least score of a face, from 0.3 to 1. Lower misses fewer.  [default: 0.65]"),
]


def _box(text: str) -> tuple[int, int, int, int]:
    try:
        left, top, right, bottom = map(int, text.split(","))
    except ValueError:
        raise InvalidInputError(
            f"a box looks like 10,20,110,140 (left, top, right, bottom), not {text}"
        ) from None
    return left, top, right, bottom


@app.command()
def detect(
    photo: Path,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    sheet: Annotated[Path | None, Option(help="Write the photo with a numbered box on each face.")] = None,
    threshold: Threshold = None,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """List the faces in PHOTO, largest first, and why any of them cannot be swapped."""
    import json

    from afs.sdk import sheets
    from afs_models.media.encode import format_of

    o.check_outputs([sheet], [photo], overwrite)
    if sheet:
        format_of(sheet)
    engine = o.open_engine(server, pack, data)
    faces = engine.detect(photo, threshold=threshold)
    if sheet:
        sheets.save_boxes(engine, photo, faces, sheet)
    if as_json:
        print(json.dumps(list(map(asdict, faces))))
        return
    for face in faces:
        print(f"face {face.index} at {tuple(face.box)}, score {face.score:.2f}", face.problem, sep="\t")
    if not faces:
        print(f"{photo}: no face was found")


@app.command()
def anonymize(
    photo: Annotated[Path, Argument(help="A photo, a folder of photos, or a video.")],
    output: o.Into,
    mode: Annotated[Mode, Option(help="swap blurs only the faces that it cannot replace.")] = "swap",
    keep: Annotated[
        list[str] | None, Option(metavar="PHOTO", help="Someone who agreed to be shown. Repeat for several.")
    ] = None,
    box: Annotated[
        list[str] | None, Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Hide this too. Repeat for several.")
    ] = None,
    threshold: Threshold = None,
    report: Annotated[
        list[Path] | None, Option(help="List what was done to each face, in a .json or .html file, or both.")
    ] = None,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Replace every face with one that does not exist, or hide it."""
    from afs.batch import folders
    from afs.sdk import figures, sheets
    from afs.sdk.engine import Cast
    from afs.sdk.inputs import message
    from afs.sdk.reports import Report, check_report_name
    from afs_models.media.encode import format_of

    keep, boxes, reports = keep or [], list(map(_box, box or ())), report or []
    for path in reports:
        check_report_name(path)
    o.check_outputs([None if photo.is_dir() else output, *reports], [photo, *keep], overwrite)
    if videos.is_video(output) and not photo.is_dir():
        return videos.run(
            lambda engine, progress: engine.anonymize_video(
                photo, output, mode=mode, keep=keep, boxes=boxes, threshold=threshold, progress=progress
            ),
            output,
            pack,
            data,
            otherwise="hidden",
            unsupported={"--server": server, "--report": reports},
        )
    # What is left at its default is no part of the task, so the same command always resumes.
    task = [
        mode != "swap" and mode,
        [message(face, "keep").SerializeToString() for face in keep],
        boxes,
        threshold,
    ]
    run = folders.FolderRun(photo, output, ["anonymize", *filter(None, task)]) if photo.is_dir() else None
    format = None if run else format_of(output)
    engine, cast, record = o.open_engine(server, pack, data), Cast(), Report()
    people = [figures.as_latent(engine, face, aligned=False) for face in keep]

    def work(path: Path, format: "Format | None") -> "Result":
        try:
            result = engine.anonymize(
                path, cast, mode=mode, keep=people, boxes=boxes, threshold=threshold, format=format
            )
        except AfsError as error:
            record.add_failure(path, error.reason, str(error))
            raise
        if reports:
            record.add(path, result, run.destination(path) if run else output)
        return result

    outcome = run.run(work, jobs=1, afresh=bool(reports)) if run else None  # so that a report is whole
    if not run:
        (result := work(photo, format)).save(output)
        sheets.describe(result, output)
    for path in reports:
        record.save(path)
    if outcome:
        folders.report(outcome)
