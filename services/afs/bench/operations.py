"""Times every operation of an engine, on photos made from generated faces."""

import io
import sys
from collections.abc import Callable, Sequence

from PIL import Image

from afs.bench.timing import Timing, shown, timed
from afs.sdk.engine import Engine
from afs_models.arithmetic import Move
from afs_models.errors import InvalidInputError


def portrait(engine: Engine, seed: int, width: int = 1350, height: int = 1350) -> bytes:
    """A JPEG in which the aligned frame takes 65% of the height, as in a studio portrait."""
    photo, side, file = Image.new("RGB", (width, height), "lightgrey"), height * 65 // 100, io.BytesIO()
    photo.paste(engine.sample(seed).image.resize((side, side)), ((width - side) // 2, height // 6))
    photo.save(file, "jpeg", quality=92)
    return file.getvalue()


def time_operations(engine: Engine, rounds: int, concurrency: Sequence[int]) -> dict[str, Timing]:
    """Pictures go in and come out as JPEG."""
    source, target = portrait(engine, 101), portrait(engine, 102)
    small, large = portrait(engine, 102, 400, 400), portrait(engine, 102, 4000, 3000)
    latent = engine.invert(source)
    calls: dict[str, Callable[[], object]] = {
        "swap, 1350 px": lambda: engine.swap(source, target, format="jpeg"),
        "swap, 400 px target": lambda: engine.swap(source, small, format="jpeg"),
        "swap, 12 MP target": lambda: engine.swap(source, large, format="jpeg"),
        "swap, latent source": lambda: engine.swap(latent, target, format="jpeg"),
        "swap by HiRes": lambda: engine.swap(source, target, format="jpeg", method="hires"),
        "mix of 2 and 1": lambda: engine.mix([source, target], [target], format="jpeg"),
        "chain of 3": lambda: list(engine.chain(source, [target] * 3, format="jpeg")),
        "anonymize": lambda: engine.anonymize(target, format="jpeg"),
        "invert": lambda: engine.invert(source),
        "decompose": lambda: engine.decompose(latent, format="jpeg"),
        "edit": lambda: engine.edit(latent, [Move("style", 0, 1)], format="jpeg"),
        "sample": lambda: engine.sample(1, format="jpeg"),
    }
    plan = [(name, call, 1) for name, call in calls.items()]
    plan += [(f"swap, {n} callers", calls["swap, 1350 px"], n) for n in concurrency if n > 1]
    timings = {}
    for name, call, callers in plan:
        try:
            timings[name] = shown(name, timed(call, rounds, callers))
        except InvalidInputError as error:  # not every pack has every method
            print(f"skipped {name}: {error}", file=sys.stderr)
    return timings
