"""What `afs swap` and `afs anonymize` do with a video."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from afs_models.errors import InvalidInputError
from afs_models.methods import VIDEO_SUFFIXES

if TYPE_CHECKING:
    from afs.sdk.engine import Engine
    from afs.sdk.transport import Progress
    from afs.sdk.video import VideoResult


def is_video(output: Path, target: str) -> bool:
    """A .png or .webp output is one only if the target is an animation."""
    from PIL import Image

    from afs_models.media.frames import ANIMATIONS, has_several_frames

    if output.suffix.lower() in (".png", ".webp") and os.path.isfile(target):  # noqa: PTH113 (never raises)
        # Any failure is for the photo's reader to explain.
        with suppress(Exception), Image.open(target, formats=ANIMATIONS) as image:
            return has_several_frames(image)
    return output.suffix.lower() in VIDEO_SUFFIXES


def run(
    work: Callable[["Engine", "Progress"], "VideoResult"],
    output: Path,
    open_engine: Callable[[], "Engine"],
    *,
    otherwise: str,
    unsupported: dict[str, object],
) -> None:
    """`otherwise` says what became of a face that was not swapped. No `unsupported` option may be set."""
    from tqdm import tqdm

    if given := [option for option, value in unsupported.items() if value]:
        raise InvalidInputError(f"{given[0]} is for photos, not videos; leave it out")
    with (
        open_engine() as engine,
        tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None) as bar,
    ):
        result = work(engine, lambda share: bar.update(share - bar.n))
    print(f"{output}: {result.frames} frames")
    for start, end in result.not_swapped:
        print(f"{output}: a face is {otherwise} from {start:.2f} to {end:.2f} s")
