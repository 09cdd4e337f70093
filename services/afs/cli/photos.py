"""The command that swaps faces, in one photo or by the folder."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afs.cli import folders, videos
from afs.cli import options as o
from afs_models.errors import InvalidInputError

app = o.group()


@app.command()
def swap(
    source: o.FaceArgument,
    target: Annotated[str, Argument(help=f"{o.FACE} Or a video, a folder or s3://BUCKET/PREFIX.")],
    into: folders.Into,
    face: Annotated[str | None, Option(help=f"The target's face: {o.WHICH}; or all.")] = None,
    source_face: o.Which = None,
    method: o.SwapMethod = "afs",
    landmarks: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="SOURCE.npy TARGET.npy", help="106 points of each face, for the published HiRes."),
    ] = None,
    identity_scale: o.IdentityScale = 1,
    style_scale: o.StyleScale = 1,
    aligned: o.Aligned = False,
    composite: o.Composite = True,
    strength: o.Strength = None,
    mask: o.Mask = None,
    keep_region: o.KeepRegions = None,
    quality: o.Quality = None,
    matte: Annotated[
        str | None,
        Option(metavar="PATH", help="Write the matte here, as a PNG; for a folder, into this folder."),
    ] = None,
    layer: o.LayerFile = None,
    sheet: o.Sheet = None,
    report: Annotated[
        list[Path] | None,
        Option(help="List what became of a folder's files, in a .jsonl, .json or .html file."),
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
    """Put SOURCE's identity on TARGET."""
    from afs.batch.tasks import Swap
    from afs.sdk import sheets
    from afs.sdk.engine import OptionKeywords
    from afs.sdk.inputs import Pick, message, read_landmarks
    from afs.sdk.video import VideoOptions
    from afs_models.media.encode import format_of

    settings = OptionKeywords(
        aligned=aligned,
        composite=composite,
        matte=bool(matte),
        identity_scale=identity_scale,
        style_scale=style_scale,
        method=method,
        landmarks=landmarks and [read_landmarks(file) for file in landmarks],
    )
    settings |= o.restraint(strength, mask, keep_region)
    if quality:
        settings["quality"] = quality
    who, which = Pick(source, o.choice(source_face)), o.choice(face)
    message(who, "source")  # a missing file is reported before the models load
    means = folders.Means(server, pack, data, jobs, workers, cluster, metrics_port)
    if folders.is_folder(target):
        if layer or sheet or landmarks:
            raise InvalidInputError("--layer, --sheet and --landmarks are for one photo, not a folder")
        return folders.run(Swap(who, which, settings), target, into, matte, report or [], means)
    means.check_one_file(into, matte)
    if report:
        raise InvalidInputError("--report is for a folder")

    output, matte_file = Path(into), Path(matte) if matte else None
    if videos.is_video(output, target):
        o.check_outputs([output], [source, target, face, source_face], overwrite)
        unsupported: dict[str, object] = {"--matte": matte, "--sheet": sheet}
        unsupported |= {"--method": method != "afs", "--landmarks": landmarks, "--aligned": aligned}
        unsupported |= {"--no-composite": not composite, "--mask": mask, "--keep-region": keep_region}
        unsupported |= {"--layer": layer, "--quality": quality}
        options = VideoOptions(
            identity_scale=identity_scale, style_scale=style_scale, strength=settings.get("strength", 1)
        )
        return videos.run(
            lambda engine, progress: engine.swap_video(
                who, target, output, which, progress=progress, **options
            ),
            output,
            partial(o.open_engine, server, pack, data),
            otherwise="left as it was",
            unsupported=unsupported,
        )

    o.check_outputs([output, matte_file, layer, sheet], [source, target, face, source_face, mask], overwrite)
    format, _ = format_of(output), message(target, "target")
    if sheet:
        format_of(sheet)
    o.check_pngs(matte_file, layer)
    settings |= {"format": format, "layer": bool(layer)}
    engine = o.open_engine(server, pack, data)
    result = engine.swap(who, target, face=which, **settings)
    if sheet:
        sheets.save(engine, [[("source", source), ("target", target), ("swap", result)]], sheet)
    o.write_result(result, output, matte_file, layer)
