"""Closed-form fits, which bring the compact encoder most of the way before any gradient step."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.compositing.warp import PINNED
from afs_models.networks.compact_encoder import AXES, CUES, DRAWN, PERSON, CompactEncoder
from afs_models.networks.identity_projection import RANK
from afs_models.training.samples import Samples, frames_and_meshes, rims


def principal_axes(rows: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, the `count` widest unit axes, and the standard deviation along each."""
    mean = rows.mean(0)
    variances, axes = torch.linalg.eigh(torch.cov((rows - mean).T.double()))
    widest = variances.argsort(descending=True)[:count]
    return mean, axes.T[widest].float(), variances[widest].clamp(min=1e-8).sqrt().float()


def ridge(inputs: Tensor, outputs: Tensor, penalty: float) -> tuple[Tensor, Tensor]:
    """The weight (outputs, inputs) and bias of a least-squares fit."""
    x = (inputs - inputs.mean(0)).double()
    gram = x.T @ x / len(x) + penalty * torch.eye(x.shape[1], device=x.device)
    weight = torch.linalg.solve(gram, x.T @ outputs.double() / len(x)).T.float()
    return weight, outputs.mean(0) - weight @ inputs.mean(0)


@torch.no_grad()
def assign(layer: nn.Module, weight: Tensor, bias: Tensor) -> None:
    layer.load_state_dict({"weight": weight, "bias": bias})


def deviations(encoder: CompactEncoder, w: Tensor) -> Tensor:
    """Codes in W -> standard deviations along the encoder's axes."""
    return (w - encoder.w_avg) @ encoder.axes.T / encoder.axes.square().sum(1)


@torch.no_grad()
def fit_whitening(encoder: CompactEncoder, samples: Samples) -> None:
    for name, (_, kept) in CUES.items():
        mean, axes, spread = principal_axes(samples[name], kept)
        # The floor keeps faint axes faint: photographs differ from generated faces most on those.
        weight = axes / (spread[:, None] + 0.25 * spread.median())
        assign(encoder.whiten[name], weight, -weight @ mean)
    encoder.w_avg, axes, spread = principal_axes(samples["w"], AXES)
    encoder.axes = axes * spread[:, None]


@torch.no_grad()
def fit_heads(encoder: CompactEncoder, samples: Samples, people: Tensor) -> tuple[Tensor, Tensor]:
    """Fit the style head's linear part. Return the identity directions, and each sample's style.

    `people` are the embeddings, in the metric of likeness. Regressing codes on them would not do,
    as an embedding also tells much of pose and expression. So we regress the other way, and take
    the smallest step in W that moves the embedding and leaves outline, light and glasses alone.
    """
    cues, codes = encoder.whitened(samples), deviations(encoder, samples["w"])
    outline = samples["mesh"].unflatten(1, (-1, 3))[:, PINNED].flatten(1)
    glasses = torch.cat(
        [rims(*frames_and_meshes(samples, rows)) for rows in torch.arange(len(codes)).split(256)]
    )
    people = people / people.std()
    moves, _ = ridge(codes, people, 0.01)
    cost = moves.T @ moves + 0.22 * torch.eye(AXES, device=codes.device)
    for still, price in ((outline, 3e5), (samples["thumbnail"], 100), (glasses / glasses.std(), 15)):
        effect, _ = ridge(codes, still, 0.01)
        cost += price * effect.T @ effect / still.shape[1]
    steps = torch.linalg.solve(cost, moves.T)  # (AXES, PERSON)

    identity, _ = ridge(cues[:, :PERSON], people @ steps.T, 1e-4)
    styles = codes - codes @ moves.T @ steps.T
    weight, bias = ridge(cues[:, PERSON:], styles, 0.03)
    weight = F.pad(weight, (0, encoder.style_hidden.out_features))
    assign(encoder.style_out, weight.repeat(DRAWN, 1), bias.repeat(DRAWN))
    return F.pad(identity, (0, RANK - PERSON)).T[:, None].repeat(1, DRAWN, 1), styles
