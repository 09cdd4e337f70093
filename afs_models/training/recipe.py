"""The settings of a training run."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from afs_models.errors import InvalidInputError
from afs_models.methods import Guide

Preset = Literal["paper", "preview", "identity", "compositor", "compact", "hires"]


@dataclass(frozen=True)
class Recipe:
    preset: Preset  # which names the objective
    weights: Mapping[str, float]
    learning_rate: float
    final_learning_rate: float
    batch: int  # examples for each worker
    samples: int = 16  # generated faces, for presets that learn from a fixed set and are given no photos
    epochs: float = 10
    steps: int | None = None  # takes the place of epochs
    warm_up: int = 0
    largest_gradient: float | None = None  # its norm. A face that the mesh misses gives a huge one
    layer: str = "convs.5"
    guide: Guide = "landmarks"
    seed: int = 0
    fine_tune: bool = False  # start from the pack's own network

    def __post_init__(self) -> None:
        weights = self.weights.values()
        if not all(math.isfinite(weight) and weight >= 0 for weight in weights) or not any(weights):
            raise InvalidInputError("loss weights are finite and not negative, and one must be above zero")
        if not (0 < self.learning_rate < 1 and 0 <= self.final_learning_rate <= self.learning_rate):
            raise InvalidInputError("the learning rate is between 0 and 1, and the final one is not above it")
        if not re.fullmatch(r"convs\.(\d|1[0-3])", self.layer):
            raise InvalidInputError("the feature layer is one of convs.0 (8x8) to convs.13 (512x512)")
        if self.fine_tune and self.preset not in ("compositor", "compact", "hires"):
            raise InvalidInputError("only the presets compositor, compact and hires can fine-tune")
        if self.batch < 2 or self.samples < 16 or not 0 < self.epochs < math.inf:
            raise InvalidInputError(
                "training needs a batch of 2 or more, 16 samples or more, and some epochs"
            )

    def changed(self, weights: Mapping[str, float], **settings: Any) -> "Recipe":
        if unknown := sorted(weights.keys() - self.weights.keys()):
            raise InvalidInputError(f"there is no loss {unknown[0]}; choose from {', '.join(self.weights)}")
        given = {name: value for name, value in settings.items() if value is not None}
        if "epochs" in given:
            given.setdefault("steps", None)
        if "learning_rate" in given:
            given.setdefault("final_learning_rate", given["learning_rate"] / 100)
        return replace(self, weights={**self.weights, **weights}, **given)

    def length(self, faces: int, workers: int) -> int:
        return self.steps or math.ceil(self.epochs * faces / (self.batch * workers))

    @property
    def needs_teacher(self) -> bool:
        return self.preset in ("identity", "compositor", "compact", "hires")


def _ours(preset: Preset, weights: Mapping[str, float], learning_rate: float, **settings: Any) -> Recipe:
    return Recipe(
        preset, weights, learning_rate, learning_rate / 100, warm_up=40, largest_gradient=3, **settings
    )


# All but the first are sized for one GPU, and each builds on those before it.
_RECIPES = (
    # Section 4.1.1 of the paper, with as many generated faces as it had photos.
    Recipe(
        "paper",
        {"identity": 1, "feature": 3.5, "lpips": 1, "consistency": 0.1},
        learning_rate=1e-4,
        final_learning_rate=1e-6,
        batch=4,
        samples=27176,
    ),
    _ours("preview", {"pixels": 1}, 5e-3, batch=8, steps=500),
    _ours("identity", {"embedding": 1, "guess": 0.2}, 3e-3, batch=512, samples=60000, steps=2400),
    _ours(
        "compositor",
        {"pixels": 10, "detail": 2, "matte": 3, "teacher": 0.2, "dlib": 0.1, "leakage": 0.6},
        2e-3,
        batch=96,
        samples=16000,
        steps=1600,
    ),
    _ours(
        "compact",
        {
            "teacher": 1,
            "dlib": 0.45,
            "leakage": 1,
            "landmarks": 0.03,
            "expression": 0.04,
            "colour": 0.3,
            "glasses": 2,
            "beard": 1.2,
            "contrast": 0.8,
            "feature_norm": 0.3,
            "realism": 0.02,
            "discriminator": 1,
            "reconstruction": 0.06,
            "prior": 0.015,
        },
        2e-3,
        batch=96,
        samples=30000,
        steps=2200,
    ),
    _ours(
        "hires",
        {
            "direction": 3,
            "lighting": 10,
            "landmarks": 0.06,
            "expression": 0.08,
            "teacher": 0.7,
            "dlib": 0.3,
            "leakage": 0.3,
        },
        2e-3,
        batch=24,
        samples=3000,
        steps=200,
    ),
)
PRESETS: dict[str, Recipe] = {recipe.preset: recipe for recipe in _RECIPES}
