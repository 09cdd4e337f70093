"""The renderer of the method AFS: the generator's picture of a code."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch

from afs_models.compositing.compositor import FRAME_SIDE
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.networks.generator import Generator
from afs_models.networks.window import Window
from afs_models.rendering.renderer import Render, RenderRequest

FRAMES_PER_GPU_BATCH = 8  # a CPU's cache holds one at best
UNDRAWN = 128  # the grey outside a window


class GeneratorRenderer:
    def __init__(
        self, generator: Generator, fitter: MeshFitter, autocast: Callable[[], torch.autocast]
    ) -> None:
        self.generator, self.fitter, self.autocast = generator, fitter, autocast

    def __call__(self, requests: Sequence[RenderRequest]) -> Iterator[Render]:
        count = FRAMES_PER_GPU_BATCH if self.generator.w_avg.is_cuda else 1
        for start in range(0, len(requests), count):
            batch = requests[start : start + count]
            for request, frame in zip(batch, self._frames(batch), strict=True):
                yield Render.of(frame, request.code, request.side, self.fitter)

    def _frames(self, batch: Sequence[RenderRequest]) -> Iterator[Pixels]:
        """Each frame is drawn inside its own window alone, whatever shares its batch."""
        edges = np.array([request.window for request in batch])
        shared = Window(*edges[:, :2].min(0).tolist(), *edges[:, 2:].max(0).tolist())
        w = torch.from_numpy(np.stack([request.code for request in batch])).to(self.generator.w_avg.device)
        with torch.inference_mode(), self.autocast():
            parts = to_pixels(self.generator(w, shared))
        for part, request in zip(parts, batch, strict=True):
            drawn, frame = np.full((2, FRAME_SIDE, FRAME_SIDE, 3), UNDRAWN, np.uint8)
            drawn[shared.slices(FRAME_SIDE)] = part
            own = request.window.slices(FRAME_SIDE)
            frame[own] = drawn[own]
            yield frame
