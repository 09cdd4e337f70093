"""Arguments and options that several commands share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from afs_models.errors import InvalidInputError
from afs_models.methods import Method

if TYPE_CHECKING:
    from afs.sdk.engine import Engine
    from afs.sdk.inputs import Choice

FACE = "A photo, a latent file, or face:ID of a stored face."
FaceArgument = Annotated[str, Argument(help=FACE)]
Out = Annotated[Path, Option("--output", "-o", help="A .png, .jpg, .webp or .tiff file to write.")]
Into = Annotated[
    Path,
    Option(
        "--output",
        "-o",
        help="A .png, .jpg, .webp or .tiff file; for a folder, a folder; for a video, a video.",
    ),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Allow an output to replace an input.")]
Sheet = Annotated[Path | None, Option(help="Write a labelled sheet of the inputs and results.")]
Server = Annotated[str | None, Option(metavar="HOST:PORT", help="Call a server; tls://HOST:PORT for TLS.")]
PackName = Annotated[str | None, Option("--pack", help="compact (the default), paper, or one of your own.")]
Data = Annotated[Path | None, Option("--data", help="The folder of stored faces and training runs.")]
Aligned = Annotated[
    bool, Option("--aligned", help="Photos are FFHQ or CelebA-HQ crops; take them as they are.")
]
Composite = Annotated[bool, Option(help="Paste into the target, or give the generator's whole frame.")]
IdentityScale = Annotated[float, Option(help="Above 1 exaggerates the identity; 0 is the mean face's.")]
StyleScale = Annotated[float, Option(help="Above 1 exaggerates the style; 0 is the mean face's.")]
SwapMethod = Annotated[Method, Option(help="How to swap.")]
Which = Annotated[str | None, Option(help="Which face: its rank by size from 0, or a photo of the person.")]


def group(help: str | None = None) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def open_engine(server: str | None, pack: str | None, data: Path | None = None) -> "Engine":
    import afs

    if server is None:
        return afs.load(pack, data=data)
    if pack or data:
        raise InvalidInputError("a server has its own pack and data; leave out --pack and --data")
    return afs.connect(server.removeprefix("tls://"), tls=server.startswith("tls://"))


def choice(text: str | None) -> "Choice":
    return int(text) if text and text.isdecimal() else text


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[str | Path | None], overwrite: bool
) -> None:
    """Before any work is done."""
    given = [path for path in inputs if path and os.path.exists(path)]  # noqa: PTH110 (never raises)
    wanted = [path for path in outputs if path]
    if len({path.resolve() for path in wanted}) < len(wanted):
        raise InvalidInputError("two outputs have the same name")
    for output in wanted:
        if output.is_dir():
            raise InvalidInputError(f"{output} is a folder; name a file")
        if not overwrite and output.exists() and any(map(output.samefile, given)):
            raise InvalidInputError(f"{output} is also an input; choose another name, or pass --overwrite")
