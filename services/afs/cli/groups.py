"""Commands for photos of several people: list their faces, and put a person on each."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from afs.cli import options as o
from afs_models.errors import InvalidInputError

app = o.group()


@app.command()
def detect(
    photo: Path,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    sheet: Annotated[Path | None, Option(help="Write the photo with a numbered box on each face.")] = None,
    threshold: o.Threshold = None,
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
        print(json.dumps([asdict(face) | {"pose": face.pose and face.pose._asdict()} for face in faces]))
        return
    for face in faces:
        pose = ", yaw {:.0f}, pitch {:.0f}, roll {:.0f}".format(*face.pose) if face.pose else ""
        print(f"face {face.index} at {tuple(face.box)}, score {face.score:.2f}{pose}", face.problem, sep="\t")
    if not faces:
        print(f"{photo}: no face was found")


@app.command()
def swap_many(
    target: Path,
    source: Annotated[list[str], Option("--source", "-s", help=f"{o.FACE} Repeat for several.")],
    face: Annotated[list[str], Option("--face", "-f", help=f"For each source, its face: {o.WHICH}.")],
    output: o.Out,
    method: o.SwapMethod = "afs",
    strength: o.Strength = None,
    mask: o.Mask = None,
    keep_region: o.KeepRegions = None,
    quality: o.Quality = None,
    matte: o.MatteFile = None,
    layer: o.LayerFile = None,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Put several people on several faces of TARGET."""
    from afs_models.media.encode import format_of

    if len(source) != len(face):
        raise InvalidInputError("give one --face for each --source")
    o.check_outputs([output, matte, layer], [target, mask, *source, *face], overwrite)
    o.check_pngs(matte, layer)
    settings = o.restraint(strength, mask, keep_region)
    settings |= {"format": format_of(output), "quality": quality, "matte": bool(matte), "layer": bool(layer)}
    pairs = zip(source, map(o.choice, face), strict=True)
    result = o.open_engine(server, pack, data).swap_many(pairs, target, **settings | {"method": method})
    o.write_result(result, output, matte, layer)
