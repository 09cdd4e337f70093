"""The rows of the paper's figures, made by calls to an engine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from afs.sdk.engine import Engine
from afs.sdk.inputs import FaceLike, Pick, message
from afs.sdk.sheets import Row
from afs_models.arithmetic import Move, NamedMove


def as_latent(engine: Engine, face: str | Pick, aligned: bool) -> FaceLike:
    """So that a photo used many times is inverted once."""
    if not message(face, "input").HasField("image"):
        return face
    pick = face if isinstance(face, Pick) else Pick(face, None)
    return engine.invert(pick.photo, face=pick.face, aligned=aligned)


def interpolation(
    engine: Engine, identities: Sequence[str], styles: Sequence[str], *, steps: int, aligned: bool
) -> list[Row]:
    """Figures 4 and 8: identity changes along a row, and style down a column."""

    def path(faces: Sequence[str]) -> list[tuple[float, list[tuple[FaceLike, float]]]]:
        first, last = (as_latent(engine, face, aligned) for face in (faces[0], faces[-1]))
        return [(t, [(first, 1 - t), (last, t)]) for t in np.linspace(0, 1, steps if len(faces) > 1 else 1)]

    inputs = [(f"identity {n + 1}", face) for n, face in enumerate(identities)]
    inputs += [(f"style {n + 1}", face) for n, face in enumerate(styles)]
    across = path(identities)
    grid = [
        [(f"identity {a:.2f}, style {b:.2f}", engine.mix(who, how, format="jpeg")) for a, who in across]
        for b, how in path(styles)
    ]
    return [inputs, *grid]


def sweeps(
    engine: Engine,
    face: Pick,
    moves: Sequence[Move | NamedMove],
    identity_scale: float,
    style_scale: float,
    steps: int,
    *,
    aligned: bool,
    composite: bool,
) -> list[Row]:
    """Figures 9 to 12: each scale from 0 to its value, and each move from its opposite to itself."""
    rows: list[Row] = []
    latent = as_latent(engine, face, aligned)
    for part, scale in {"identity": identity_scale, "style": style_scale}.items():
        if scale != 1:
            scaled = ((s, {f"{part}_scale": s}) for s in np.linspace(0, scale, steps))
            rows.append(
                [(f"{part} x {s:.2f}", engine.edit(latent, format="jpeg", **option)) for s, option in scaled]
            )
    for move in moves:
        if isinstance(move, NamedMove):
            edit = partial(engine.edit, face, format="jpeg", aligned=aligned, composite=composite)
            amounts = np.linspace(-move.amount, move.amount, steps)
            rows.append([(f"{move.name} = {amount:+.1f}", edit({move.name: amount})) for amount in amounts])
            continue
        line = (replace(move, sigmas=s) for s in np.linspace(-move.sigmas, move.sigmas, steps))
        rows.append(
            [(f"{m.part}:{m.index} = {m.sigmas:+.1f}", engine.edit(latent, [m], format="jpeg")) for m in line]
        )
    return rows
