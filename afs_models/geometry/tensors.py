"""Between 8-bit pictures and the tensors in [-1, 1] that the networks use."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from afs_models.geometry.crops import crop
from afs_models.geometry.square import Pixels, Square


def to_tensor(pictures: Sequence[Pixels], device: torch.device | None = None) -> Tensor:
    return torch.from_numpy(np.stack(pictures)).to(device).float().div_(127.5).sub_(1).permute(0, 3, 1, 2)


def to_pixels(pictures: Tensor) -> list[Pixels]:
    levels = (pictures.detach().float() * 127.5).add_(128).clamp_(0, 255).byte()
    return list(levels.permute(0, 2, 3, 1).contiguous().cpu().numpy())


def views(frames: Tensor, squares: Sequence[Square], size: int) -> Tensor:
    """`Square.view` with gradients, for squares given in frames of side 1."""
    places = torch.tensor([[square.centre, complex(square.axis)] for square in squares], device=frames.device)
    return crop(frames, places * frames.shape[-1], size)
