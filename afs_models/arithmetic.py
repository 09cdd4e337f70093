"""Every operation of AFS as one linear form.

    sum(a_i * (w_i - h(w_i))) + sum(b_j * h(w_j)) + offset

The split into identity and style is defined only up to a constant, since adding one to h changes
no swap. So weight that is missing from either sum goes to the pack's mean code, and that is the
offset: scaling a code moves it towards or away from the mean, and never out of the faces.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from afs_models import limits
from afs_models.errors import InvalidInputError
from afs_models.latent import Code

Part = Literal["identity", "style"]
PARTS: tuple[Part, ...] = ("identity", "style")
Terms = Sequence[tuple[float, Code]]


@dataclass(frozen=True)
class Move:
    """A step along a principal component, in standard deviations."""

    part: Part
    index: int
    sigmas: float


@dataclass(frozen=True)
class NamedMove:
    """A step along a named direction, in that direction's unit."""

    name: str
    amount: float


@dataclass(frozen=True)
class NamedDirection:
    name: str
    description: str
    unit: str
    limit: float  # the largest amount, either way


@dataclass(frozen=True)
class Form:
    identities: Terms = ()
    styles: Terms = ()
    moves: Sequence[Move] = ()

    @property
    def codes(self) -> list[Code]:
        return [code for _, code in (*self.identities, *self.styles)]


@dataclass(frozen=True)
class Axes:
    """The mean of one part of the codes, and its principal components, each one deviation long."""

    mean: Code
    components: NDArray[np.float32]  # (count, 18, 512)
    shares: NDArray[np.float32]  # of the variance


def bounded(value: float, what: str) -> float:
    if not abs(value) <= limits.SCALE:
        raise InvalidInputError(f"{what} must be from {-limits.SCALE:g} to {limits.SCALE:g}, not {value}")
    return value


def normalised(weights: Sequence[float], what: str) -> list[float]:
    """The alphas or betas of Eq. 5."""
    if not all(math.isfinite(weight) and weight >= 0 for weight in weights):
        raise InvalidInputError(f"the weights of {what} must be finite and not negative")
    if not any(weights):
        raise InvalidInputError(f"{what} need at least one face with a weight above zero")
    relative = [weight / max(weights) for weight in weights]  # whose sum cannot overflow
    return [weight / sum(relative) for weight in relative]


def evaluate(
    forms: Sequence[Form], h: Callable[[NDArray[np.float32]], NDArray[np.float32]], axes: dict[Part, Axes]
) -> list[Code]:
    """The value of each form, with one call of `h` for them all."""
    codes = [code for form in forms for code in form.codes]
    styles = iter(h(np.stack(codes)) if codes else ())
    identity_mean, style_mean = (axes[part].mean for part in PARTS)
    results = []
    for form in forms:
        total = identity_mean + style_mean
        for a, w in form.identities:
            total += a * (w - next(styles) - identity_mean)
        for b, _ in form.styles:
            total += b * (next(styles) - style_mean)
        for move in form.moves:
            components = axes[move.part].components
            if not 0 <= move.index < len(components):
                raise InvalidInputError(f"{move.part} directions run from 0 to {len(components) - 1}")
            total += move.sigmas * components[move.index]
        results.append(total)
    return results
