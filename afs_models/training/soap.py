"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each matrix's gradients.

A step of the compact recipe costs far more than this does, and few pairs can be afforded.
"""

from typing import Any

import torch
from torch import Tensor

REFRESH = 50  # steps between two updates of the bases
BETAS = (0.9, 0.995)


class Soap(torch.optim.Optimizer):
    """Groups without `rotate=True` get plain Adam."""

    def __init__(self, groups: list[dict[str, Any]], clip: float) -> None:
        super().__init__(groups, {"rotate": False})
        self.clip = clip  # the gradient's greatest norm; a face that the mesh misses gives a huge one

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        torch.nn.utils.clip_grad_norm_([p for group in self.param_groups for p in group["params"]], self.clip)
        for group in self.param_groups:
            for parameter in group["params"]:
                gradient = parameter.grad.reshape(len(parameter), -1)
                direction = _direction(gradient, self.state[parameter], group["rotate"])
                parameter.sub_(direction.view_as(parameter), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Any], rotate: bool) -> Tensor:
    if not state:
        state |= {"step": 0, "mean": torch.zeros_like(gradient), "square": torch.zeros_like(gradient)}
        if rotate:
            state["grams"] = [gradient.new_zeros(n, n) for n in gradient.shape]
            state["bases"] = [torch.eye(n, device=gradient.device) for n in gradient.shape]
    state["step"] += 1
    rotated = state["bases"][0].T @ gradient @ state["bases"][1] if rotate else gradient
    mean, square = state["mean"].lerp_(rotated, 1 - BETAS[0]), state["square"].lerp_(rotated**2, 1 - BETAS[1])
    correction = (1 - BETAS[1] ** state["step"]) ** 0.5 / (1 - BETAS[0] ** state["step"])
    spread = square.sqrt()
    direction = mean / (spread + 0.3 * spread.mean() + 1e-12) * correction  # damped where unexplored
    if not rotate:
        return direction
    direction = state["bases"][0] @ direction @ state["bases"][1].T
    for gram, side in zip(state["grams"], (gradient, gradient.T), strict=True):
        gram.addmm_(side, side.T, beta=0.998)
    if state["step"] % REFRESH == 0:
        bases = [torch.linalg.eigh(gram).eigenvectors for gram in state["grams"]]
        left, right = (old.T @ new for old, new in zip(state["bases"], bases, strict=True))
        state |= {"bases": bases, "mean": left.T @ mean @ right, "square": left.T**2 @ square @ right**2}
    return direction
