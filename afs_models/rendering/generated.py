"""The renderer of the method AFS: the generator's picture of a code."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice

import numpy as np
import torch

from afs_models.compositing.compositor import FRAME_SIDE
from afs_models.cores import in_rounds
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_pixels
from afs_models.networks.generator import Generator
from afs_models.networks.preview import Preview
from afs_models.networks.window import Window
from afs_models.rendering.renderer import Render, RenderRequest

FRAMES_PER_GPU_BATCH = 8  # a CPU's cache holds one at best
UNDRAWN = 128  # the grey outside a window
# For each side of a preview, the largest frame in a photo that it is pasted into. The generator's last block
# adds little but pores, which a swap takes from the target: without it, pasted faces were within 40 dB.
SERVES_UP_TO = {128: 158, 256: 315, 512: 1000}


@dataclass(frozen=True)
class GeneratorRenderer:
    generator: Generator
    preview: Preview | None
    fitter: MeshFitter
    autocast: Callable[[], torch.autocast]

    def __call__(self, requests: Sequence[RenderRequest]) -> Iterator[Render]:
        on_gpu = self.generator.w_avg.is_cuda
        count = FRAMES_PER_GPU_BATCH if on_gpu else 1
        batches = []
        for _, alike in groupby(requests, self._side):
            while batch := list(islice(alike, count)):
                batches.append(batch)
        if on_gpu or not self.preview:  # where one batch fills every core
            return chain.from_iterable(map(self._renders, batches))
        return chain.from_iterable(chain.from_iterable(in_rounds(self._renders, batches)))

    def _renders(self, batch: Sequence[RenderRequest]) -> list[Render]:
        frames = zip(batch, self._frames(batch, self._side(batch[0])), strict=True)
        return [Render.of(frame, request.code, request.side, self.fitter) for request, frame in frames]

    def _side(self, request: RenderRequest) -> int:
        """The smallest that will do, of those that can be drawn."""
        serving = (side for side, most in SERVES_UP_TO.items() if self.preview and request.side <= most)
        return min(serving, default=FRAME_SIDE)

    def _frames(self, batch: Sequence[RenderRequest], side: int) -> Iterator[Pixels]:
        """Each frame is drawn inside its own window alone, whatever shares its batch."""
        edges = np.array([request.window for request in batch])
        shared = Window(*edges[:, :2].min(0).tolist(), *edges[:, 2:].max(0).tolist())
        w = torch.from_numpy(np.stack([request.code for request in batch])).to(self.generator.w_avg.device)
        with torch.inference_mode(), self.autocast():
            small = self.preview if side < FRAME_SIDE else None
            parts = to_pixels(small(self.generator, w, side, shared) if small else self.generator(w, shared))
        for part, request in zip(parts, batch, strict=True):
            drawn, frame = np.full((2, side, side, 3), UNDRAWN, np.uint8)
            drawn[shared.slices(side)] = part
            own = request.window.slices(side)
            frame[own] = drawn[own]
            yield frame
