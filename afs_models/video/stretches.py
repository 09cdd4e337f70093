"""Cuts a video into the runs of frames that one job takes."""

from collections.abc import Callable, Iterable, Iterator

from afs_models.media.video_frame import ShownFrame

# A stretch ends with the first of these. The last two bound memory: 4K gets three frames.
SECONDS, FRAMES, PIXELS = 0.25, 30, 24_000_000


def stretches(
    frames: Iterable[ShownFrame], starts: Callable[[ShownFrame], bool] = lambda frame: False
) -> Iterator[list[ShownFrame]]:
    """A frame that `starts` one is never in the middle of another."""
    stretch: list[ShownFrame] = []
    for frame in frames:
        if (starts(frame) or _is_full(stretch, frame)) and stretch:
            yield stretch
            stretch = []
        stretch.append(frame)
    if stretch:
        yield stretch


def _is_full(stretch: list[ShownFrame], following: ShownFrame) -> bool:
    return bool(stretch) and (
        following.time - stretch[0].time >= SECONDS
        or len(stretch) >= min(FRAMES, PIXELS / (following.frame.width * following.frame.height))
    )
