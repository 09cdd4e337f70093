"""What `afs swap` and `afs anonymize` do when their output is a video."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from afs_models.errors import InvalidInputError
from afs_models.methods import VIDEO_SUFFIXES

if TYPE_CHECKING:
    from afs.sdk.local import LocalEngine
    from afs_models.video.operations import Progress, VideoResult


def is_video(output: Path) -> bool:
    return output.suffix.lower() in VIDEO_SUFFIXES


def run(
    work: Callable[["LocalEngine", "Progress"], "VideoResult"],
    output: Path,
    pack: str | None,
    data: Path | None,
    *,
    otherwise: str,
    unsupported: dict[str, object],
) -> None:
    """`otherwise` says what became of a face that was not swapped. No `unsupported` option may be set."""
    from tqdm import tqdm

    import afs

    if given := [option for option, value in unsupported.items() if value]:
        raise InvalidInputError(f"{given[0]} is for photos, not videos; leave it out")
    engine = afs.load(pack, data=data)
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", disable=None) as bar:
        result = work(engine, lambda share: bar.update(share - bar.n))
    print(f"{output}: {result.frames} frames")
    for start, end in result.not_swapped:
        print(f"{output}: a face is {otherwise} from {start:.2f} to {end:.2f} s")
