"""Tells rendered swaps from the generator's own faces, patch by patch and as a whole."""

import itertools

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

WIDTHS = (3, 48, 96, 128, 192)


class Discriminator(nn.Module):
    """Spectral norms keep its gradient useful even while it wins."""

    def __init__(self) -> None:
        super().__init__()
        self.downs = nn.ModuleList(
            spectral_norm(nn.Conv2d(a, b, 4, 2, 1)) for a, b in itertools.pairwise(WIDTHS)
        )
        self.heads = nn.ModuleList(spectral_norm(nn.Conv2d(width, 1, 3, padding=1)) for width in WIDTHS[-2:])

    def forward(self, pictures: Tensor) -> Tensor:
        """(B, 3, H, W) -> logits (B, 2) that each is real, by small patches and by large ones."""
        maps = [pictures.contiguous(memory_format=torch.channels_last)]
        for down in self.downs:
            maps.append(2 * F.leaky_relu(down(maps[-1]), 0.2))  # the gain makes up for the norms
        logits = [head(x).float().mean((2, 3)) for head, x in zip(self.heads, maps[-2:], strict=True)]
        return torch.cat(logits, 1)
