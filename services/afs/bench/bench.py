"""One engine under test, and the figures that it has given so far."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from afs.bench.inputs import Inputs
from afs.bench.timing import Timing, show, timed
from afs.sdk.engine import Engine
from afs.sdk.results import PackInfo
from afs_models.errors import InvalidInputError, RefusedError

SLOW_ROUNDS = 3  # at most, of a call that takes seconds


@dataclass
class Bench:
    engine: Engine
    pack: PackInfo
    remote: bool
    inputs: Inputs
    rounds: int
    concurrency: Sequence[int]
    timings: dict[str, Timing] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # the cause, by row

    @property
    def slow_rounds(self) -> int:
        return min(self.rounds, SLOW_ROUNDS)

    def time(self, name: str, call: Callable[[], object], callers: int = 1) -> None:
        self.record(name, lambda: timed(call, self.rounds, callers))

    def time_slow(self, name: str, call: Callable[[], object], items: int = 1) -> None:
        self.record(name, lambda: timed(call, self.slow_rounds, items=items))

    def record(self, name: str, measure: Callable[[], Timing]) -> None:
        """A refusal fails the run, but only at its end, so that the other figures are not lost."""
        try:
            self.timings[name] = measure()
        except (InvalidInputError, RefusedError) as error:
            self.refused[name] = str(error)
            print(f"{name}: refused: {error}", file=sys.stderr)
        else:
            show(name, self.timings[name])
