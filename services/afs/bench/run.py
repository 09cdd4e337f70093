"""One run of the benchmark: the chosen groups on each pack, as far as it can do them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import afs
from afs.bench.bench import Bench
from afs.bench.folders import time_folders
from afs.bench.groups import Group
from afs.bench.inputs import Inputs
from afs.bench.operations import time_callers, time_crowd, time_photos
from afs.bench.timing import HEADING, Timing, peak_megabytes
from afs.bench.videos import time_videos
from afs.sdk.engine import Engine

OPERATIONS = {
    Group.PHOTOS: time_photos,
    Group.CALLERS: time_callers,
    Group.CROWD: time_crowd,
    Group.VIDEO: time_videos,
    Group.FOLDERS: time_folders,
}


@dataclass
class Run:
    groups: Sequence[Group]
    rounds: int
    concurrency: Sequence[int]
    remote: bool
    scratch: Path
    timings: dict[str, dict[str, Timing]] = field(default_factory=dict)  # by pack
    refused: list[dict[str, str]] = field(default_factory=list)
    peak_mb: float = 0  # from before the first pack's stages and training add theirs
    _inputs: Inputs | None = None

    def add(self, engine: Engine, name: str | None) -> None:
        """Time one more pack. A server's has no `name`, and goes by its family."""
        pack = engine.get_pack()
        name = name or pack.family
        if self._inputs is None:
            # In process, all packs get the compact generator's faces, so that their times can be compared.
            draws_them = self.remote or pack.family == "compact"
            self._inputs = Inputs(engine if draws_them else afs.load("compact"), self.scratch)
        bench = Bench(engine, pack, self.remote, self._inputs, self.rounds, self.concurrency)
        groups = [group for group in self.groups if "afs" in pack.methods or group == Group.PHOTOS]
        print(f"Pack {name}, which swaps by {' and '.join(pack.methods)}. Groups:", *groups)
        print(HEADING)
        for group in groups:
            if group in OPERATIONS:
                OPERATIONS[group](bench)
        self.peak_mb = self.peak_mb or peak_megabytes()
        _time_inside(bench, groups)
        self.timings[name] = bench.timings
        self.refused += [{"pack": name, "row": row, "cause": cause} for row, cause in bench.refused.items()]

    def figures(self) -> dict[str, object]:
        """`timings` are the first pack's."""
        first = next(iter(self.timings.values()))
        return {"peak_mb": self.peak_mb, "timings": first, "packs": self.timings, "refused": self.refused}


def _time_inside(bench: Bench, groups: Sequence[Group]) -> None:
    """These need torch, which a client lacks."""
    if Group.STAGES in groups:
        from afs.bench.stages import time_stages

        time_stages(bench)
    if Group.TRAINING in groups:
        from afs.bench.training import time_training

        time_training(bench)
