"""The closed-form steps before and after the compact encoder's heads are trained."""

import torch
from torch import Tensor

from afs_models.networks.compact_encoder import AXES, KEPT, PERSON_FEATURES, Features, Heads
from afs_models.networks.identity_projection import RANK, IdentityProjection
from afs_models.training.regression import assign, principal_axes, ridge, whitening

LEAST_STRENGTH = 0.15  # of any axis along which `h` reads, so that the reading has a tame inverse


def deviations(heads: Heads, w: Tensor) -> Tensor:
    """Codes in W -> standard deviations along the heads' axes."""
    return (w - heads.w_avg) @ heads.axes.T / heads.axes.square().sum(1)


@torch.no_grad()
def initialise(heads: Heads, features: Features, w: Tensor) -> None:
    """Fit the whitening, the axes of W, and the linear paths, as a regression of `w` on the features."""
    for name, kept in KEPT.items():
        assign(heads.whiten[name], *whitening(getattr(features, name), kept))
    heads.w_avg, axes, spread = principal_axes(w, AXES)
    heads.axes = axes * spread[:, None]

    weight, bias = ridge(heads.whitened(features), deviations(heads, w), penalty=0.1)
    # What the regression takes from the person is the identity, and the rest is the style.
    heads.directions[:PERSON_FEATURES] = weight[:, :PERSON_FEATURES].T[:, None] * RANK**0.5
    weight[:, :PERSON_FEATURES] = 0
    assign(heads.linear_style, weight, bias)


@torch.no_grad()
def identity_reader(heads: Heads, persons: Tensor, w: Tensor) -> IdentityProjection:
    """An `h`, still without its directions. This also sets the row through which the encoder talks to it.

    `h` reads the identity row by a regression from W, so that it also works on codes that the encoder did
    not make, such as samples. The encoder writes that row through the regression's inverse.
    """
    reader, _ = ridge(w, heads.coordinates(persons), penalty=1e-4)
    left, strengths, right = torch.linalg.svd(reader.double(), full_matrices=False)
    reader = left * strengths.clamp(min=LEAST_STRENGTH) @ right
    # The writer is stored in half precision. Fitting the reader to the rounded one keeps `h` a projection.
    heads.identity_row = torch.linalg.pinv(reader).T.half().float()
    reader = torch.linalg.solve(reader @ heads.identity_row.double().T, reader)

    h = IdentityProjection().to(w.device)
    assign(h.coordinates, reader.float(), (-reader @ heads.w_avg.half().double()).float())
    return h
