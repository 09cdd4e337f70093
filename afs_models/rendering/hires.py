"""The renderers of the method HiRes: a source's code, moved to the target's pose and blended into it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from afs_models.compositing.compositor import FRAME_SIDE
from afs_models.compositing.matte import feathered, head_mask
from afs_models.errors import InvalidInputError
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.square import Points
from afs_models.geometry.tensors import to_pixels, to_tensor
from afs_models.networks.generator import Generator
from afs_models.networks.hires import NarrowHiRes, PublishedHiRes
from afs_models.rendering.renderer import Render, RenderRequest

HiRes = TypeVar("HiRes", NarrowHiRes, PublishedHiRes)


@dataclass(frozen=True)
class HiResRenderer(ABC, Generic[HiRes]):
    network: HiRes
    generator: Generator
    fitter: MeshFitter
    autocast: Callable[[], torch.autocast]

    def __call__(self, requests: Sequence[RenderRequest]) -> Iterator[Render]:
        return map(self._render, requests)

    @torch.inference_mode()
    def _render(self, request: RenderRequest) -> Render:
        if (target := request.target) is None:
            raise InvalidInputError("the method hires blends into a photo, so its target cannot be a latent")
        frame = to_tensor([target.square.view(target.photo, FRAME_SIDE)], self.generator.w_avg.device)
        w_s, w_t = frame.new_tensor(np.array([request.code, target.code])).chunk(2)
        mesh = target.square.from_photo(target.mesh)
        w = self.network.code(w_s, self._direction(w_s, frame, mesh, request.landmarks), w_t)
        matte = frame.new_tensor(self._matte(head_mask(mesh, FRAME_SIDE))[None, None])
        with self.autocast():
            [blended] = to_pixels(self.network.blend(list(self.generator.layers(w)), frame, matte))
        return Render.of(blended, w[0].cpu().numpy(), request.side, self.fitter)

    @abstractmethod
    def _direction(self, w_s: Tensor, frame: Tensor, mesh: Points, landmarks: Points | None) -> Tensor:
        """The move in W+ from the source's pose to that of the target's `frame`."""

    @abstractmethod
    def _matte(self, mask: np.ndarray) -> np.ndarray: ...


class PublishedHiResRenderer(HiResRenderer[PublishedHiRes]):
    def _direction(self, w_s: Tensor, frame: Tensor, mesh: Points, landmarks: Points | None) -> Tensor:
        if landmarks is None:
            raise InvalidInputError("the published HiRes needs the 106 landmarks of both faces; pass them")
        return self.network.direction(*frame.new_tensor(landmarks).chunk(2))

    def _matte(self, mask: np.ndarray) -> np.ndarray:
        return mask / 255


class NarrowHiResRenderer(HiResRenderer[NarrowHiRes]):
    def _direction(self, w_s: Tensor, frame: Tensor, mesh: Points, landmarks: Points | None) -> Tensor:
        if landmarks is not None:
            raise InvalidInputError("this pack's HiRes finds its own landmarks; leave them out")
        # The pose to move from is the code's own, so a latent or a stored face serves as a photo does.
        with self.autocast():
            source = self.generator(w_s).float()
        source_mesh = self.fitter.fit_aligned(to_pixels(source)[0])[0] / FRAME_SIDE
        guides = self.network.guide(
            torch.cat([source, frame]), frame.new_tensor(np.array([source_mesh, mesh]))
        )
        return self.network.direction(*guides.chunk(2))

    def _matte(self, mask: np.ndarray) -> np.ndarray:
        return feathered(mask, FRAME_SIDE)
