"""The most memory that each deployment takes for the largest requests, against the chart's limits.

    python -m tests.load.worst

It starts its own server on this machine, needs about 16 GB, and fails if a limit would not hold.
"""

import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from PIL import ExifTags, Image

from afs_models import limits
from tests.support.pictures import encoded, scene
from tests.support.programs import ROOT
from tests.support.service import STAGES, outcome, peaks, replicas, resident, serving

DEPLOYMENTS = ("gateway", *STAGES)
NODE_MIB = 700  # Ray's own processes beside the replica in a pod
SIDE = int(limits.PIXELS**0.5)


def padded(file):
    """Decoders ignore what follows a picture's end."""
    return file.ljust(limits.PHOTO_BYTES - 1024, b"\0")


def cases(client):
    """Yields a name, a number of callers and their call."""
    face = client.sample(0).image
    small = encoded(scene((600, 600), (face, 500, 50, 50)), "jpeg")
    plain = encoded(scene((10_000, 10_000), (face, 4000, 3000, 3000)), "jpeg")
    yield "100 megapixels in a small JPEG", 8, partial(client.swap, small, plain)
    yield "512 MiB in four photos", 6, partial(client.mix, [padded(small)] * 3, [padded(small)])

    close_up = face.resize((SIDE, SIDE))
    (turned := Image.Exif())[ExifTags.Base.Orientation] = 3
    cmyk = encoded(close_up.rotate(180).convert("CMYK"), "jpeg", progressive=True, exif=turned)
    close_up.putalpha(200)
    files = {"CMYK JPEG": cmyk, "WebP with alpha": encoded(close_up, "webp", method=0)}
    for name, file in files.items():
        swap = partial(client.swap, padded(file), padded(file), format="tiff", matte=True)
        yield f"a face of 120 megapixels in 128 MiB, twice: {name} to TIFF", 3, swap
    yield "the last, anonymised", 2, partial(client.anonymize, padded(file), format="tiff")


def row(name, values):
    print(*(f"{value:>10}" for value in values), name, flush=True)


def measure(server):
    processes = [replicas(server, name)[0] for name in DEPLOYMENTS]
    row("MiB", DEPLOYMENTS)
    row("at rest", worst := list(map(resident, processes)))
    client = server.client(retries=0, timeout=900)
    for name, callers, call in cases(client):
        with peaks(processes) as most, ThreadPoolExecutor(callers) as pool:
            ends = Counter(pool.map(outcome, [call] * callers))
        row(f"{name}: {dict(ends)}", most)
        assert ends["OK"] and set(ends) <= {"OK", "OVERLOADED"}
        worst = list(map(max, worst, most))
    client.swap(*[client.sample(0).data] * 2)  # Serve holds on to the last job and its result
    time.sleep(6)
    row("afterwards", map(resident, processes))
    pods = yaml.safe_load((ROOT / "charts/afs/values.yaml").read_text())["pods"]
    room = [
        int(pods[n]["resources"]["limits"]["memory"].removesuffix("Gi")) * 1024 - NODE_MIB
        for n in DEPLOYMENTS
    ]
    row("room in the chart's pods", room)
    return all(peak <= limit for peak, limit in zip(worst, room, strict=True))


if __name__ == "__main__":
    with TemporaryDirectory() as folder, serving(Path(folder), {}) as server:
        sys.exit(not measure(server))
