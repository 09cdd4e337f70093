"""The named directions of the compact generator's W+. They hold for any encoder. Needs no torch."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import safetensors.numpy

from afs_models.arithmetic import NamedDirection, NamedMove
from afs_models.errors import InvalidInputError
from afs_models.latent import ROWS, WIDTH, Code
from afs_models.packs.manifest import SHIPPED

FILE = SHIPPED / "directions.safetensors"  # for each name, the step of one unit
# The limits are where pasted edits of generated faces began to look stretched or painted.
DIRECTIONS = (
    NamedDirection(
        "age", "Ages the skin and features, or makes them younger if negative", "nominal years", 40
    ),
    NamedDirection("smile", "Adds a smile, or takes one away if negative", "broad smiles", 1.5),
    NamedDirection("yaw", "Turns the head to the viewer's right, or left if negative", "degrees", 20),
    NamedDirection("pitch", "Tilts the head up, or down if negative", "degrees", 15),
)


def named_directions(space: str) -> Sequence[NamedDirection]:
    return DIRECTIONS if space.startswith("compact-") else ()


def checked_amounts(moves: Sequence[NamedMove], space: str) -> dict[str, float]:
    """The total along each direction that is moved."""
    directions, amounts = {d.name: d for d in named_directions(space)}, dict[str, float]()
    for move in moves:
        if move.name not in directions:
            known = f"they are {', '.join(directions)}" if directions else "only compact packs have any"
            raise InvalidInputError(f"there is no direction named {move.name[:64]!r}; {known}")
        amounts[move.name] = amounts.get(move.name, 0) + move.amount
    for name, amount in amounts.items():
        if not abs(amount) <= (limit := directions[name].limit):
            raise InvalidInputError(f"{name} is from {-limit:g} to {limit:g}, not {amount:g}")
    return amounts


def offset_of(amounts: dict[str, float]) -> Code:
    return sum(
        (amount * _steps()[name] for name, amount in amounts.items()), np.zeros((ROWS, WIDTH), np.float32)
    )


@cache
def _steps() -> dict[str, Code]:
    return safetensors.numpy.load_file(FILE)
