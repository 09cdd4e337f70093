"""Arguments and options that several commands share."""

import gc
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast, get_args

import typer
from typer import Argument, Option

from afs_models.errors import InvalidInputError
from afs_models.files import write_whole
from afs_models.methods import Method, Region

if TYPE_CHECKING:
    from afs.sdk.engine import Engine, OptionKeywords
    from afs.sdk.inputs import Choice
    from afs.sdk.results import Result

FACE = "A photo, a latent file, or face:ID of a stored face."
FaceArgument = Annotated[str, Argument(help=FACE)]
Out = Annotated[Path, Option("--output", "-o", help="A .png, .jpg, .webp or .tiff file to write.")]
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
WHICH = "a rank from `afs detect`, a point X,Y, a box LEFT,TOP,RIGHT,BOTTOM, or a photo of the person"
Which = Annotated[str | None, Option(help=f"Which face: {WHICH}.")]
Threshold = Annotated[
    float | None,
    Option(help="The least score of a face, from 0.3 to 1. Lower misses fewer.  [default: 0.65]"),
]
Strength = Annotated[
    float | None, Option(help="From 0 (the untouched target) to 1 (the full swap).  [default: 1]")
]
Mask = Annotated[
    Path | None,
    Option(help="A picture of the target's size. Nothing changes where it is black or transparent."),
]
KeepRegions = Annotated[
    list[str] | None,
    Option(metavar="|".join(get_args(Region)), help="Leave this the target's. Repeat for several."),
]
MatteFile = Annotated[Path | None, Option(help="Write the matte here, as a PNG.")]
LayerFile = Annotated[Path | None, Option(help="Write what changed here, as a transparent PNG.")]
Quality = Annotated[
    int | None, Option(min=1, max=100, help="Of a JPEG or WebP. By default a JPEG target's own, and else 95.")
]
NUMBER = r"\s*-?\d+(\.\d+)?\s*"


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
        gc.disable()  # importing torch makes many objects, and no garbage
        try:
            return afs.load(pack, data=data)
        finally:
            gc.enable()
    if pack or data:
        raise InvalidInputError("a server has its own pack and data; leave out --pack and --data")
    return afs.connect(server.removeprefix("tls://"), tls=server.startswith("tls://"))


def choice(text: str | None) -> "Choice":
    if text and re.fullmatch(f"{NUMBER}(,{NUMBER})+", text):
        return tuple(map(float, text.split(",")))
    return int(text) if text and text.isdecimal() else text


def restraint(strength: float | None, mask: Path | None, regions: list[str] | None) -> "OptionKeywords":
    """Of those that are given. The mask is read now, so that a missing file is reported before any work."""
    from afs.sdk.inputs import mask_file

    given = {"strength": strength, "mask": mask and mask_file(mask), "keep_regions": regions or None}
    return cast("OptionKeywords", {name: value for name, value in given.items() if value is not None})


def check_pngs(*paths: Path | None) -> None:
    for path in paths:
        if path and path.suffix.lower() != ".png":
            raise InvalidInputError(f"{path}: the name of a matte or a layer must end in .png")


def write_result(
    result: "Result", output: Path, matte: Path | None = None, layer: Path | None = None
) -> None:
    from afs.sdk.sheets import describe

    for path, data in ((matte, result.matte_png), (layer, result.layer_png)):
        if path:
            write_whole(path, data)
    result.save(output)
    describe(result, output)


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
