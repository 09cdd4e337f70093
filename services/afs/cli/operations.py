"""Commands for the paper's other operations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from afs.cli import options as o
from afs_models.errors import InvalidInputError

if TYPE_CHECKING:
    from afs_models.arithmetic import Move, NamedMove

app = o.group()
Terms = "FACE[=WEIGHT]"
Folder = Annotated[Path, Option("--output", "-o", help="A folder for the pictures.")]
Steps = Annotated[int, Option(min=2, max=11, help="Pictures in each row of the sheet.")]


def _term(text: str) -> tuple[str, float]:
    face, _, weight = text.rpartition("=")
    try:
        return (face, float(weight)) if face and not Path(text).exists() else (text, 1)
    except ValueError:
        return text, 1


def _move(text: str) -> "Move | NamedMove":
    from afs_models.arithmetic import PARTS, Move, NamedMove

    try:
        direction, amount = text.split("=")
        if ":" not in direction:
            return NamedMove(direction, float(amount))
        part, index = direction.split(":")
        return Move(PARTS[PARTS.index(part)], int(index), float(amount))
    except ValueError:
        raise InvalidInputError(f"a move looks like smile=1 or style:2=-1, not {text}") from None


@app.command()
def mix(
    identity: Annotated[list[str], Option("--identity", "-i", metavar=Terms, help="Repeat for several.")],
    style: Annotated[
        list[str], Option("--style", "-s", metavar=Terms, help="With one, the result is pasted into it.")
    ],
    output: o.Out,
    identity_scale: o.IdentityScale = 1,
    style_scale: o.StyleScale = 1,
    aligned: o.Aligned = False,
    composite: o.Composite = True,
    strength: o.Strength = None,
    mask: o.Mask = None,
    keep_region: o.KeepRegions = None,
    quality: o.Quality = None,
    sheet: Annotated[
        Path | None, Option(help="Write a grid from the first to the last of each side.")
    ] = None,
    steps: Steps = 5,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Combine weighted identities and styles."""
    from afs.sdk import figures, sheets
    from afs_models.media.encode import format_of

    identities, styles = list(map(_term, identity)), list(map(_term, style))
    o.check_outputs([output, sheet], [mask, *(face for face, _ in identities + styles)], overwrite)
    settings = o.restraint(strength, mask, keep_region)
    settings |= {"format": format_of(output), "quality": quality, "aligned": aligned, "composite": composite}
    settings |= {"identity_scale": identity_scale, "style_scale": style_scale}
    engine = o.open_engine(server, pack, data)
    result = engine.mix(identities, styles, **settings)
    if sheet:
        ends = ([face for face, _ in terms] for terms in (identities, styles))
        sheets.save(engine, figures.interpolation(engine, *ends, steps=steps, aligned=aligned), sheet)
    o.write_result(result, output)


@app.command()
def chain(
    source: o.FaceArgument,
    targets: Annotated[list[str], Argument(help=o.FACE)],
    output: Folder,
    method: o.SwapMethod = "afs",
    aligned: o.Aligned = False,
    composite: o.Composite = True,
    sheet: o.Sheet = None,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Pass SOURCE's identity through each target in turn."""
    from afs.sdk import sheets

    paths = [output / f"{n + 1:02}.png" for n in range(len(targets))]
    o.check_outputs([*paths, sheet], [source, *targets], overwrite)
    engine, swaps = o.open_engine(server, pack, data), []
    results = engine.chain(source, targets, format="png", method=method, aligned=aligned, composite=composite)
    for path, result in zip(paths, results, strict=True):
        o.write_result(result, path)
        swaps.append((f"swap {path.stem}", str(path)))
    if sheet:
        above = [("source", source), *((f"target {n + 1:02}", face) for n, face in enumerate(targets))]
        sheets.save(engine, [above, [None, *swaps]], sheet)


@app.command()
def decompose(
    face: o.FaceArgument,
    output: Folder,
    aligned: o.Aligned = False,
    sheet: o.Sheet = None,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Draw FACE's reconstruction, its identity alone and its style alone."""
    from afs.sdk import sheets
    from afs.sdk.results import Decomposition

    paths = [output / f"{name}.png" for name in Decomposition._fields]
    o.check_outputs([*paths, sheet], [face], overwrite)
    engine = o.open_engine(server, pack, data)
    parts = engine.decompose(face, format="png", aligned=aligned)
    if sheet:
        sheets.save(engine, [[("input", face), *parts._asdict().items()]], sheet)
    for path, result in zip(paths, parts, strict=True):
        o.write_result(result, path)


@app.command()
def edit(
    face: o.FaceArgument,
    output: o.Out,
    move: Annotated[
        list[str] | None,
        Option(metavar="DIRECTION=AMOUNT", help="Such as smile=1 or style:0=1.5. Repeat for several."),
    ] = None,
    which: Annotated[str | None, Option("--face", help=f"Which face: {o.WHICH}; or all.")] = None,
    identity_scale: o.IdentityScale = 1,
    style_scale: o.StyleScale = 1,
    aligned: o.Aligned = False,
    composite: Annotated[
        bool, Option(help="With a named move, paste into the photo, or give the generator's whole frame.")
    ] = True,
    quality: o.Quality = None,
    layer: o.LayerFile = None,
    sheet: Annotated[Path | None, Option(help="Write a row for each move and scale.")] = None,
    steps: Steps = 5,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Move FACE along the directions that `afs directions` lists, or scale its identity or style."""
    from afs.sdk import figures, sheets
    from afs.sdk.engine import OptionKeywords
    from afs.sdk.inputs import Pick
    from afs_models.media.encode import format_of

    o.check_outputs([output, layer, sheet], [face, which], overwrite)
    o.check_pngs(layer)
    moves, who = list(map(_move, move or ())), Pick(face, o.choice(which))
    settings = OptionKeywords(format=format_of(output), quality=quality, layer=bool(layer))
    settings |= {"identity_scale": identity_scale, "style_scale": style_scale}
    engine = o.open_engine(server, pack, data)
    result = engine.edit(who, moves, **settings | {"aligned": aligned, "composite": composite})
    if sheet:
        rows = figures.sweeps(
            engine, who, moves, identity_scale, style_scale, steps, aligned=aligned, composite=composite
        )
        sheets.save(engine, rows or [[("input", face), ("reconstruction", result)]], sheet)
    o.write_result(result, output, layer=layer)


@app.command()
def directions(server: o.Server = None, pack: o.PackName = None) -> None:
    """List the directions that `edit` moves along, and say what each does."""
    engine = o.open_engine(server, pack)
    for named in engine.named_directions():
        print(f"{named.name}\t{named.description}. From {-named.limit:g} to {named.limit:g}, in {named.unit}")
    for part, number, share in engine.directions():
        print(f"{part}:{number}\t{share:.1%} of the variance of {part} codes, in standard deviations")


@app.command()
def invert(
    photo: Path,
    output: Annotated[
        Path, Option("--output", "-o", help="The latent file to write, such as face.safetensors.")
    ],
    face: o.Which = None,
    aligned: o.Aligned = False,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Save a face's latent, which then serves as any input."""
    o.check_outputs([output], [photo, face], overwrite)
    o.open_engine(server, pack, data).invert(photo, face=o.choice(face), aligned=aligned).save(output)
    print(output)


@app.command()
def sample(
    output: o.Out,
    seed: Annotated[int | None, Option(help="The same seed gives the same face. Random by default.")] = None,
    truncation: Annotated[float | None, Option(help="From 0 (the mean face) to 1.  [default: 0.7]")] = None,
    latent: Annotated[Path | None, Option(help="Also write its latent file.")] = None,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Draw a face that does not exist."""
    import secrets

    from afs_models.media.encode import format_of

    o.check_outputs([output, latent], [], overwrite=False)
    format, seed = format_of(output), secrets.randbits(32) if seed is None else seed
    result = o.open_engine(server, pack, data).sample(seed, truncation, format=format)
    result.save(output)
    if latent:
        result.latent.save(latent)
    print(f"{output}: seed {seed}")
