"""A source's code and a face in a photo -> the aligned frame that HiRes makes of them."""

import numpy as np
import torch
from torch import Tensor

from afs_models.compositing.composite import SIDE
from afs_models.compositing.matte import feathered, head_mask
from afs_models.errors import InvalidInputError
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.square import Pixels, Points
from afs_models.geometry.tensors import to_pixels, to_tensor
from afs_models.latent import Code
from afs_models.networks.generator import Generator
from afs_models.networks.hires import NarrowHiRes
from afs_models.packs.pack import Pack
from afs_models.stages.jobs import Found


class HiResSwapper:
    def __init__(self, pack: Pack, generator: Generator, fitter: MeshFitter) -> None:
        self.pack, self.network, self.generator, self.fitter = pack, pack.hires(), generator, fitter

    @torch.inference_mode()
    def __call__(
        self, source: Code, photo: Pixels, place: Found, given: Points | None
    ) -> tuple[Code, Pixels]:
        """`given` are the caller's landmarks of the source and the target."""
        target = to_tensor([place.square.view(photo, SIDE)], self.pack.device)
        w_s, w_t = target.new_tensor(np.array([source, place.latent.code])).chunk(2)
        mesh = place.square.from_photo(place.mesh)
        w = self.network.code(w_s, self._direction(w_s, target, mesh, given), w_t)
        mask = head_mask(mesh, SIDE)
        matte = feathered(mask, SIDE) if self.pack.compact else mask / 255
        with self.pack.autocast():
            frames = self.network.blend(
                list(self.generator.layers(w)), target, target.new_tensor(matte[None, None])
            )
        return w[0].cpu().numpy(), to_pixels(frames)[0]

    def _direction(self, w_s: Tensor, target: Tensor, mesh: Points, given: Points | None) -> Tensor:
        if not isinstance(self.network, NarrowHiRes):
            if given is None:
                raise InvalidInputError(
                    "the published HiRes needs the 106 landmarks of both faces; pass them"
                )
            return self.network.direction(*target.new_tensor(given).chunk(2))
        if given is not None:
            raise InvalidInputError("this pack's HiRes finds its own landmarks; leave them out")
        # The pose to move from is the code's own, so a latent or a stored face serves as a photo does.
        with self.pack.autocast():
            source = self.generator(w_s).float()
        meshes = target.new_tensor(np.array([self.fitter.fit_aligned(to_pixels(source)[0])[0] / SIDE, mesh]))
        return self.network.direction(*self.network.guide(torch.cat([source, target]), meshes).chunk(2))
