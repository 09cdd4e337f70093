"""Runs the compositor's network on an aligned crop, and carries its answer to the photo at full size."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from afs_models.compositing.canvas import Canvas, Patch, shrunk
from afs_models.compositing.compositor import FRAME_SIDE
from afs_models.compositing.detail import detail_change
from afs_models.compositing.region import SMALL_FRAME_SIDE
from afs_models.compositing.toning import in_tone
from afs_models.geometry.crops import sample
from afs_models.geometry.square import CORNERS, Pixels, Points, Square
from afs_models.geometry.tensors import to_tensor
from afs_models.networks.harmoniser import Harmoniser

Maps = NDArray[np.float32]  # (height, width) or (height, width, channels)
KEPT_BELOW = 0.05  # a matte under this counts as 0, so that what covers a face keeps its very pixels
DETAIL_FROM = 1.25  # the zoom from which a photo holds detail that the crop does not
# A Gaussian width, in a render's pixels. With it, a preview's swap had the fine detail of the generator's.
ENLARGING_BLUR = 0.35


@dataclass(frozen=True, repr=False)
class Placement:
    """How a render lies on its target, in a crop at the scale of a 256 px frame."""

    square: Square  # the crop, in the photo
    origins: Tensor  # (1, side, side), complex: each pixel's place in the render, as a share of its side
    region: Tensor  # (1, 1, side, side): what may be replaced


def _maps(tensor: Tensor) -> Maps:
    return np.ascontiguousarray(tensor[0].permute(1, 2, 0).squeeze(2).cpu().numpy())


def _grey(picture: NDArray[np.generic]) -> Maps:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.float32)  # type: ignore[arg-type]


def _as_coarse_as_render(grey: Maps, enlargement: float) -> Maps:
    """Detail that is finer than the render's pixels stays the photo's, as there is nothing to replace it with."""
    if enlargement <= DETAIL_FROM:
        return grey
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), ENLARGING_BLUR * enlargement), np.float32)


class _Enlarger:
    """Takes maps of the crop to the pixels of the photo's patch under them."""

    def __init__(self, canvas: Canvas, square: Square, matte: Maps) -> None:
        side = len(matte)
        left, top, width, height = cv2.boundingRect((matte > 0).astype(np.uint8))
        box = CORNERS * (width + 4, height + 4) + (left - 2, top - 2)
        corners = square.to_photo((box / side).astype(np.float32))
        most_zoom = FRAME_SIDE / SMALL_FRAME_SIDE  # beyond the generator's own size, there is nothing to add
        self.patch = Patch(canvas, corners, min(most_zoom * side / square.side, 1))
        self.zoom = square.side * self.patch.scale / side
        self._corners = self.patch.place(square.to_photo(CORNERS))[:3] - 0.5

    def __call__(self, maps: Maps, interpolation: int = cv2.INTER_LINEAR) -> Maps:
        maps = shrunk(maps, 1.3 * self.zoom)  # so that a small face is not aliased
        matrix = cv2.getAffineTransform(CORNERS[:3] * len(maps) - 0.5, self._corners)
        size = self.patch.pixels.shape[1::-1]
        return np.asarray(cv2.warpAffine(maps, matrix, size, flags=interpolation), np.float32)


@torch.inference_mode()
def harmonise(
    network: Harmoniser, canvas: Canvas, frame: Pixels, placement: Placement, others: Sequence[Points]
) -> None:
    """Paste the render `frame` into `canvas`, clear of the outlines `others`."""
    origins, region = placement.origins, placement.region
    small_frame = to_tensor([shrunk(frame, SMALL_FRAME_SIDE / len(frame))], region.device)
    small_target = placement.square.view(canvas.pixels, region.shape[-1])
    face = sample(small_frame, origins * small_frame.shape[-1])
    target = to_tensor([small_target], region.device).contiguous()  # planes, which blurs and means want
    result = network(face, target, region)

    kept = ((result.matte - KEPT_BELOW) / (1 - KEPT_BELOW)).relu()
    small_change = (
        127.5 * (in_tone(result.picture, target) - target) * kept / result.matte.clamp(min=KEPT_BELOW)
    )
    enlarged = _Enlarger(canvas, placement.square, _maps(kept))
    matte, change = enlarged(_maps(kept)), enlarged(_maps(small_change), cv2.INTER_CUBIC)

    if enlarged.zoom > DETAIL_FROM:
        xs, ys = (enlarged(_maps(part[None] * len(frame) - 0.5)) for part in (origins.real, origins.imag))
        warped = cv2.remap(_grey(frame), xs, ys, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        rendered = np.asarray(warped, np.float32) - enlarged(
            _grey(127.5 * (_maps(face) + 1)), cv2.INTER_CUBIC
        )
        enlargement = enlarged.zoom * SMALL_FRAME_SIDE / len(frame)
        own = _as_coarse_as_render(_grey(enlarged.patch.pixels), enlargement)
        own -= enlarged(_grey(small_target), cv2.INTER_CUBIC)
        detail = detail_change(rendered * enlarged(_maps(result.gain)), own, matte, enlarged.zoom)
        change += cv2.cvtColor(detail, cv2.COLOR_GRAY2RGB)
    enlarged.patch.add(change, matte, others)
