"""A quick stand-in for the compact generator's last three blocks, for use in training.

The losses need only 256 px, and those blocks take most of the generator's time.
"""

from itertools import islice

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from tqdm import trange

from afs_models.latent import WIDTH
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.networks.window import FRAME, Window

SIZE = 256
FINE = 9  # the first row of a code that the skipped blocks read


class Preview(nn.Module):
    """The generator's 64x64 features -> its picture at 256 px."""

    def __init__(self) -> None:
        super().__init__()
        self.reduce = nn.Conv2d(512, 128, 1)
        self.mix = nn.Conv2d(32, 32, 3, padding=1)
        self.colour = nn.Linear(WIDTH, 64)
        self.out = nn.Conv2d(32, 12, 3, padding=1)
        nn.init.zeros_(self.colour.weight)

    def forward(self, features: Tensor, w: Tensor) -> Tensor:
        x = F.pixel_shuffle(F.leaky_relu_(self.reduce(features), 0.2), 2)
        gain, bias = self.colour(0.1 * w[:, FINE])[..., None, None].chunk(2, 1)
        x = F.leaky_relu_(torch.addcmul(bias, self.mix(x), 1 + gain), 0.2)
        return F.pixel_shuffle(self.out(x), 2)

    def render(self, generator: MobileStyleGan, w: Tensor, features: Tensor | None = None) -> Tensor:
        """`features` are those of `w`, where the caller has them already."""
        features = features_at_64(generator, w) if features is None else features
        return self(_modulated(generator, features, w.detach()), w.detach())


def features_at_64(generator: MobileStyleGan, w: Tensor, window: Window = FRAME) -> Tensor:
    return next(islice(generator.layers(w, window, exact=False), 7, None))


def _modulated(generator: MobileStyleGan, features: Tensor, w: Tensor) -> Tensor:
    """As the next block would modulate them."""
    first, second = (generator.get_submodule(name)(w[:, FINE]) for name in ("ups.4", "convs.8.modulation"))
    return features * (8 * F.normalize(first * second.repeat(1, 4)))[..., None, None]


def distil(generator: MobileStyleGan, pictures: int, steps: int) -> Preview:
    device = generator.w_avg.device
    with torch.no_grad():
        codes = generator.sample(torch.randn(pictures, WIDTH, device=device), 0.9)
        pairs = [
            (
                _modulated(generator, features_at_64(generator, w), w).half(),
                F.avg_pool2d(generator(w), 4).clamp(-1, 1),
            )
            for w in (codes[n, None] for n in trange(pictures, desc="pictures", disable=None))
        ]
    preview = Preview().to(device)
    optimiser = torch.optim.AdamW(preview.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    for _ in trange(steps, desc="preview", disable=None):
        chosen = torch.randint(pictures, (16,))
        corners = (torch.rand(2, 16, 2).mean(0) * 49).long()  # mostly on the face
        features, wanted = [], []
        for n, (y, x) in zip(chosen.tolist(), corners.tolist(), strict=True):
            features.append(pairs[n][0][..., y : y + 16, x : x + 16])
            wanted.append(pairs[n][1][..., 4 * y : 4 * y + 64, 4 * x : 4 * x + 64])
        error = preview(torch.cat(features).float(), codes[chosen]) - torch.cat(wanted)
        edges = error.diff(dim=2).abs().mean() + error.diff(dim=3).abs().mean()
        optimiser.zero_grad()
        (error.abs().mean() + 2 * edges).backward()
        optimiser.step()
        schedule.step()
    return preview.requires_grad_(False)
