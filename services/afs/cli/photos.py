"""The command that swaps faces, in one photo or by the folder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afs.cli import options as o
from afs.cli import videos
from afs_models.errors import InvalidInputError

app = o.group()


@app.command()
def swap(
    source: o.FaceArgument,
    target: Annotated[str, Argument(help=f"{o.FACE} Or a folder of photos, or a video.")],
    output: o.Into,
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
    matte: o.MatteFile = None,
    layer: o.LayerFile = None,
    sheet: o.Sheet = None,
    jobs: Annotated[int, Option(min=1, max=64, help="Photos of a folder in flight at once.")] = 2,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Put SOURCE's identity on TARGET."""
    from tqdm import tqdm

    from afs.batch import folders
    from afs.sdk import sheets
    from afs.sdk.engine import OptionKeywords
    from afs.sdk.inputs import Pick, message, read_landmarks
    from afs.sdk.results import Result
    from afs_models.media.encode import Format, format_of

    settings = OptionKeywords(
        aligned=aligned,
        composite=composite,
        identity_scale=identity_scale,
        style_scale=style_scale,
        method=method,
        landmarks=landmarks and [read_landmarks(file) for file in landmarks],
    )
    settings |= o.restraint(strength, mask, keep_region)
    if quality:
        settings["quality"] = quality
    who, which = Pick(source, o.choice(source_face)), o.choice(face)
    given = message(who, "source")  # a missing file is reported before the models load
    if videos.is_video(output) and not Path(target).is_dir():
        o.check_outputs([output], [source, target, face, source_face], overwrite)
        unsupported: dict[str, object] = {"--server": server, "--matte": matte, "--sheet": sheet}
        unsupported |= {"--method": method != "afs", "--landmarks": landmarks, "--aligned": aligned}
        unsupported |= {"--no-composite": not composite, "a scale": (identity_scale, style_scale) != (1, 1)}
        unsupported |= {"--strength": strength is not None, "--mask": mask, "--keep-region": keep_region}
        unsupported |= {"--layer": layer, "--quality": quality}
        return videos.run(
            lambda engine, progress: engine.swap_video(who, target, output, which, progress=progress),
            output,
            pack,
            data,
            otherwise="left as it was",
            unsupported=unsupported,
        )
    if Path(target).is_dir():
        if matte or layer or sheet or landmarks:
            raise InvalidInputError(
                "--matte, --layer, --sheet and --landmarks are for one photo, not a folder"
            )
        engine = o.open_engine(server, pack, data)
        latent = engine.invert(source, face=who.face, aligned=aligned) if given.HasField("image") else source
        work = folders.FolderRun(Path(target), output, [given.SerializeToString(), face, settings, pack])

        def swapped(path: Path, format: Format) -> Result:
            result = engine.swap(latent, path, face=which, **settings | {"format": format})
            for line in sheets.not_swapped(result, path):
                tqdm.write(line)
            return result

        folders.report(work.run(swapped, jobs))
        return

    o.check_outputs([output, matte, layer, sheet], [source, target, face, source_face, mask], overwrite)
    format, _ = format_of(output), message(target, "target")
    if sheet:
        format_of(sheet)
    o.check_pngs(matte, layer)
    settings |= {"format": format, "matte": bool(matte), "layer": bool(layer)}
    engine = o.open_engine(server, pack, data)
    result = engine.swap(who, target, face=which, **settings)
    if sheet:
        sheets.save(engine, [[("source", source), ("target", target), ("swap", result)]], sheet)
    o.write_result(result, output, matte, layer)
