"""Times a video, from file to file. The figures are for each frame."""

import sys

from afs.bench import inputs
from afs.bench.bench import Bench
from afs.errors import MissingExtraError


def time_videos(bench: Bench) -> None:
    try:
        clip = bench.inputs.clip
    except MissingExtraError as error:  # a client alone can time all else on a server
        print(f"video is not timed, as its clip cannot be written: {error}", file=sys.stderr)
        return
    engine, output = bench.engine, clip.with_stem("output")
    source = engine.invert(bench.inputs.portraits[0])
    bench.time_slow(
        "video swap, a 720p frame", lambda: engine.swap_video(source, clip, output), inputs.CLIP_FRAMES
    )
    bench.time_slow(
        "video anonymize, a 720p frame", lambda: engine.anonymize_video(clip, output), inputs.CLIP_FRAMES
    )
