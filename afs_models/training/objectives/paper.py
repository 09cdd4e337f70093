"""The paper's recipe (Eqs. 9 to 13): a highway `h` learns while everything else is frozen."""

from collections import deque
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.networks.highway import Highway
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.networks.preview import BLOCKS_RUN
from afs_models.packs.axes import write_axes
from afs_models.packs.manifest import copy_pack
from afs_models.packs.pack import Pack
from afs_models.packs.state import save_state
from afs_models.training.objectives.objective import Losses, Objective, mixed_precision
from afs_models.training.recipe import Recipe
from afs_models.training.recognition import identity_network

SIDE = 256  # of the pictures that the losses see


class PaperObjective(Objective):
    """`people` are R of the photos that `latents` came from; without photos, R(G(w)) serves."""

    def __init__(
        self, recipe: Recipe, pack: Pack, latents: Tensor, people: Tensor | None, lpips: nn.Module | None
    ) -> None:
        super().__init__()
        self.weights, self.layer = recipe.weights, int(recipe.layer.partition(".")[2])
        self.pack, self.latents, self.people, self.lpips = pack, latents, people, lpips
        self.h = Highway().to(pack.device)
        self.generator, self.recogniser = pack.generator(), identity_network(pack)
        self.preview = pack.preview() if pack.blueprint.has_preview else None

    def optimiser(self, learning_rate: float) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.h.parameters(), learning_rate)

    def _draw(self, w: Tensor, picture: bool) -> tuple[Tensor, Tensor]:
        """G_f(w), and G(w) at 256 px. The costly last layers run only if that `picture` needs them."""
        with mixed_precision(w.device):
            later = self.generator.layers(w)
            layers = list(islice(later, self.layer + 1))
            if not picture:
                return layers[-1].float(), w.new_empty(0)
            if self.preview and isinstance(self.generator, MobileStyleGan):
                last = 2 * BLOCKS_RUN[SIDE] - 1
                layers += islice(later, max(last - self.layer, 0))
                drawn = self.preview.picture(self.generator, layers[last], w, SIDE)
            else:
                drawn = F.adaptive_avg_pool2d(deque(later, maxlen=1)[0], SIDE)
        return layers[self.layer].float(), drawn.float()

    def forward(self, batch: int) -> Losses:
        sources = torch.randint(len(self.latents), (batch,))
        targets = (sources + torch.randint(1, len(self.latents), (batch,))) % len(self.latents)
        w_s, w_t = self.latents[sources], self.latents[targets]
        h_s, h_t = self.h(torch.cat([w_s, w_t])).chunk(2)
        swapped = w_s - h_s + h_t  # Eq. 8
        features, picture = self._draw(swapped, bool(self.weights["identity"] or self.lpips))
        target_features, target_picture = self._draw(w_t, self.lpips is not None)
        losses = {
            # Eq. 10's norm, divided by the root of the map's size: as it stands, it would drown the rest.
            "feature": (features - target_features).flatten(1).square().mean(1).add(1e-12).sqrt().mean(),
            "consistency": F.l1_loss(self.h(swapped), h_t),  # Eq. 12
        }
        if self.weights["identity"]:
            people = (
                self.recogniser(self._draw(w_s, True)[1]) if self.people is None else self.people[sources]
            )
            losses["identity"] = 1 - (self.recogniser(picture) * people).sum(1).mean()  # Eq. 9
        if self.lpips:
            with mixed_precision(picture.device):
                losses["lpips"] = self.lpips(picture, target_picture).float().mean()  # Eq. 11
        return losses

    @torch.no_grad()
    def sheet(self) -> list[list[Pixels]]:
        w_s, w_t = self.latents[:2], self.latents[-2:]
        swapped = w_s - self.h.eval()(w_s) + self.h(w_t)
        self.h.train()
        return [to_pixels(self._draw(w, True)[1]) for w in (w_s, w_t, swapped)]

    def export(self, folder: Path) -> None:
        copy_pack(self.pack.folder, folder)
        save_state(self.h.state_dict(), folder / "style.safetensors")
        write_axes(folder, self.h.eval(), self.latents)
        replace(self.pack.manifest, style="highway").write(folder)
