"""The page's sliders: the range of each, and a line on what it does."""

from dataclasses import dataclass

from afs.playground.job import Job, Workspace
from afs_models.arithmetic import PARTS
from afs_models.faces.detection import LEAST_THRESHOLD, THRESHOLD

SHOWN_COMPONENTS = 4  # of each part


@dataclass(frozen=True)
class Dial:
    label: str
    meaning: str
    low: float
    high: float
    default: float = 0
    step: float = 0.05

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)


STRENGTH = Dial("Strength", "From the untouched target at 0 to the full swap at 1.", 0, 1, default=1)
IDENTITY = Dial("Identity", "Whose features: the source's at 0, and the target's at 1.", 0, 1)
STYLE = Dial("Style", "Whose pose, expression and light: the source's at 0, the target's at 1.", 0, 1, 1)
LEAST_SCORE = Dial(
    "Least score",
    "How sure the detector must be of a face. Lower misses fewer, and hides more things.",
    LEAST_THRESHOLD,
    1,
    THRESHOLD,
)
COMPONENTS = {
    (part, n): Dial(f"{part.capitalize()} direction {n}", "", -3, 3, step=0.1)
    for part in PARTS
    for n in range(SHOWN_COMPONENTS)
}


@dataclass(frozen=True)
class NamedDials(Job[dict[str, Dial]]):
    """A slider for each named direction of the engine's pack."""

    def run(self, work: Workspace) -> dict[str, Dial]:
        return {
            d.name: Dial(
                d.name.capitalize(), f"{d.description}. In {d.unit}.", -d.limit, d.limit, step=_step(d.limit)
            )
            for d in work.engine.named_directions()
        }


def _step(limit: float) -> float:
    return 1 if limit >= 10 else 0.1
