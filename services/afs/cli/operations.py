"""Commands for the paper's other operations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from afs.cli import options as o
from afs_models.errors import InvalidInputError

if TYPE_CHECKING:
    from afs.sdk.results import Result
    from afs_models.arithmetic import Move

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


def _move(text: str) -> "Move":
    from afs_models.arithmetic import PARTS, Move

    try:
        direction, sigmas = text.split("=")
        part, index = direction.split(":")
        return Move(PARTS[PARTS.index(part)], int(index), float(sigmas))
    except ValueError:
        raise InvalidInputError(f"a move looks like identity:0=1.5 or style:2=-1, not {text}") from None


def _write(result: "Result", path: Path) -> None:
    from afs.sdk.sheets import describe

    result.save(path)
    describe(result, path)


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
    o.check_outputs([output, sheet], [face for face, _ in identities + styles], overwrite)
    format, engine = format_of(output), o.open_engine(server, pack, data)
    result = engine.mix(
        identities,
        styles,
        format=format,
        aligned=aligned,
        composite=composite,
        identity_scale=identity_scale,
        style_scale=style_scale,
    )
    if sheet:
        ends = ([face for face, _ in terms] for terms in (identities, styles))
        sheets.save(engine, figures.interpolation(engine, *ends, steps=steps, aligned=aligned), sheet)
    _write(result, output)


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
        _write(result, path)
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
        _write(result, path)


@app.command()
def edit(
    face: o.FaceArgument,
    output: o.Out,
    move: Annotated[
        list[str] | None, Option(metavar="PART:N=SIGMAS", help="Such as style:0=1.5. Repeat for several.")
    ] = None,
    identity_scale: o.IdentityScale = 1,
    style_scale: o.StyleScale = 1,
    aligned: o.Aligned = False,
    sheet: Annotated[Path | None, Option(help="Write a row for each move and scale.")] = None,
    steps: Steps = 5,
    overwrite: o.Overwrite = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Scale FACE's identity or style, or move it along their principal components."""
    from afs.sdk import figures, sheets
    from afs_models.media.encode import format_of

    o.check_outputs([output, sheet], [face], overwrite)
    moves, format, engine = list(map(_move, move or ())), format_of(output), o.open_engine(server, pack, data)
    result = engine.edit(
        face, moves, format=format, aligned=aligned, identity_scale=identity_scale, style_scale=style_scale
    )
    if sheet:
        latent = figures.as_latent(engine, face, aligned)
        rows = figures.sweeps(engine, latent, moves, identity_scale, style_scale, steps)
        sheets.save(engine, rows or [[("input", face), ("reconstruction", result)]], sheet)
    _write(result, output)


@app.command()
def directions(server: o.Server = None, pack: o.PackName = None) -> None:
    """List the directions that `edit` moves along."""
    for part, number, share in o.open_engine(server, pack).directions():
        print(f"{part}:{number}\t{share:.1%} of the variance")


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
