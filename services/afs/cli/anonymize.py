"""The command for someone who must publish photos or videos: it replaces or hides their faces."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afs.cli import folders, videos
from afs.cli import options as o
from afs_models.errors import InvalidInputError
from afs_models.methods import Mode

app = o.group()


def _box(text: str) -> tuple[int, int, int, int]:
    try:
        left, top, right, bottom = map(int, text.split(","))
    except ValueError:
        raise InvalidInputError(
            f"a box looks like 10,20,110,140 (left, top, right, bottom), not {text}"
        ) from None
    return left, top, right, bottom


@app.command()
def anonymize(
    photo: Annotated[str, Argument(help="A photo, a video, a folder or s3://BUCKET/PREFIX.")],
    into: folders.Into,
    mode: Annotated[Mode, Option(help="swap blurs only the faces that it cannot replace.")] = "swap",
    keep: Annotated[
        list[str] | None, Option(metavar="PHOTO", help="Someone who agreed to be shown. Repeat for several.")
    ] = None,
    box: Annotated[
        list[str] | None, Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Hide this too. Repeat for several.")
    ] = None,
    threshold: o.Threshold = None,
    quality: o.Quality = None,
    report: Annotated[
        list[Path] | None,
        Option(help="List what was done to each face, in a .json or .html file; for a folder, also .jsonl."),
    ] = None,
    jobs: folders.Jobs = None,
    workers: folders.Workers = None,
    cluster: folders.Cluster = None,
    metrics_port: folders.MetricsPort = None,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Replace every face with one that does not exist, or hide it."""
    from afs.batch.tasks import Anonymize
    from afs.sdk import sheets
    from afs.sdk.inputs import Pick
    from afs.sdk.reports import Report, check_report_name
    from afs_models.media.encode import format_of

    keep, boxes, reports = keep or [], list(map(_box, box or ())), report or []
    means = folders.Means(server, pack, data, jobs, workers, cluster, metrics_port)
    if folders.is_folder(photo):
        task = Anonymize(
            mode, [Pick(person, None) for person in keep], boxes, threshold, {"quality": quality}
        )
        return folders.run(task, photo, into, None, reports, means)
    means.check_one_file(into)

    for path in reports:
        check_report_name(path)
    o.check_outputs([output := Path(into), *reports], [photo, *keep], overwrite)
    if videos.is_video(output, photo):
        return videos.run(
            lambda engine, progress: engine.anonymize_video(
                photo, output, mode=mode, keep=keep, boxes=boxes, threshold=threshold, progress=progress
            ),
            output,
            partial(o.open_engine, server, pack, data),
            otherwise="hidden",
            unsupported={"--report": reports, "--quality": quality},
        )
    format, engine = format_of(output), o.open_engine(server, pack, data)
    result = engine.anonymize(
        Path(photo), mode=mode, keep=keep, boxes=boxes, threshold=threshold, format=format, quality=quality
    )
    result.save(output)
    sheets.describe(result, output)
    for path in reports:
        (record := Report()).add(photo, result, output)
        record.save(path)
