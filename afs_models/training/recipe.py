"""The settings of a training run."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from afs_models.errors import InvalidInputError
from afs_models.methods import Guide


@dataclass(frozen=True)
class Recipe:
    """`paper` trains a highway `h` on a frozen pack, and `hires` the narrow HiRes on one.

    `joint` trains the compact encoder with its `h`.
    """

    method: Literal["paper", "joint", "hires"]
    weights: Mapping[str, float]
    rate: float
    final_rate: float
    batch: int  # pairs for each worker
    samples: int  # generated faces, where no photos are given
    epochs: float = 10
    steps: int | None = None  # takes the place of epochs
    warm_up: int = 0
    layer: str = "convs.5"
    preview_steps: int = 3000
    guide: Guide = "landmarks"
    seed: int = 0

    def __post_init__(self) -> None:
        if not all(math.isfinite(x) and x >= 0 for x in self.weights.values()) or not any(
            self.weights.values()
        ):
            raise InvalidInputError("loss weights are finite and not negative, and one must be above zero")
        if not (0 < self.rate < 1 and 0 <= self.final_rate <= self.rate):
            raise InvalidInputError("the rate is between 0 and 1, and the final rate is not above it")
        if not re.fullmatch(r"convs\.(\d|1[0-3])", self.layer):
            raise InvalidInputError("the feature layer is one of convs.0 (8x8) to convs.13 (512x512)")
        if self.batch < 2 or self.samples < 16 or not 0 < self.epochs < math.inf:
            raise InvalidInputError(
                "training needs a batch of 2 or more, 16 samples or more, and some epochs"
            )

    def changed(self, weights: Mapping[str, float], **settings: Any) -> "Recipe":
        if unknown := sorted(weights.keys() - self.weights.keys()):
            raise InvalidInputError(f"there is no loss {unknown[0]}; choose from {', '.join(self.weights)}")
        given = {name: value for name, value in settings.items() if value is not None}
        given = {"steps": None} | given if "epochs" in given else given
        given = {"final_rate": given["rate"] / 100} | given if "rate" in given else given
        return replace(self, weights={**self.weights, **weights}, **given)

    def length(self, faces: int, workers: int) -> int:
        return self.steps or math.ceil(self.epochs * faces / (self.batch * workers))

    def rate_at(self, step: int, steps: int) -> float:
        """A cosine from `rate` to `final_rate`, as a share of `rate`."""
        floor = self.final_rate / self.rate
        cosine = floor + (1 - floor) * (1 + math.cos(math.pi * step / steps)) / 2
        return cosine * min((step + 1) / max(self.warm_up, 1), 1)


PRESETS = {
    # Section 4.1.1 of the paper, with as many generated faces as it had photos.
    "paper": Recipe(
        "paper",
        {"identity": 1, "feature": 3.5, "lpips": 1, "consistency": 0.1},
        rate=1e-4,
        final_rate=1e-6,
        batch=4,
        samples=27176,
    ),
    # What the shipped weights were trained with.
    "compact": Recipe(
        "joint",
        {
            "identity": 1,
            "leakage": 0.1,
            "landmarks": 12,
            "pixels": 1,
            "glasses": 8,
            "contrast": 3,
            "expression": 15,
            "strain": 0.5,
            "style": 0.5,
            "prior": 0.16,
        },
        rate=2e-3,
        final_rate=2e-5,
        batch=8,
        samples=16000,
        steps=4600,
        warm_up=20,
    ),
    "hires": Recipe(
        "hires",
        {"direction": 10, "lighting": 10, "landmarks": 12, "expression": 15, "identity": 0.5, "leakage": 0.1},
        rate=2e-3,
        final_rate=2e-5,
        batch=4,
        samples=8000,
        steps=2000,
        warm_up=50,
    ),
}
