"""Blends a drawn face, already in place, into a patch of the target."""

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from afs_models.compositing.lighting import match_lighting
from afs_models.compositing.matte import Matte
from afs_models.geometry.square import Pixels
from afs_models.geometry.tensors import to_tensor

Levels = NDArray[np.float32]  # (height, width, 3), on the scale of 8-bit pixels
PORES = 0.002  # of the aligned frame's side
FAINT = 12.0  # levels. Texture is fainter than this; the edges of features are stronger


def relight(face: Pixels, target: Pixels, matte: Matte, side: float) -> Levels:
    planes = to_tensor([face, target]).contiguous()  # with colours last, torch works three values at a time
    lit = match_lighting(planes[:1], planes[1:], torch.from_numpy(matte), side)
    levels = np.asarray(cv2.merge(list(lit[0].add_(1).mul_(127.5).numpy())), np.float32)
    if cv2.absdiff(target[..., 0], target[..., 2]).mean() < 0.5:  # a black-and-white photo
        return np.asarray(cv2.cvtColor(cv2.cvtColor(levels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB))
    return levels


def _fine(picture: Levels, side: float) -> Levels:
    return np.asarray(picture - cv2.GaussianBlur(picture, (0, 0), max(PORES * side, 0.6)), np.float32)


def with_texture(face: Levels, target: Pixels, matte: Matte, side: float) -> Levels:
    """Give the face the target's pores, grain and focus, so that it matches the skin around it."""
    drawn, real = _fine(face, side), _fine(target.astype(np.float32), side)
    # Edges keep their drawn place but are no sharper than the target's. Texture is the target's.
    sharpness = [float((np.abs(fine[..., 1]) * matte).sum()) + 1e-3 for fine in (real, drawn)]
    edges = np.float32(min(sharpness[0] / sharpness[1], 1)) * (1 - np.float32(0.7) * _faintness(drawn))
    return np.asarray(face + weighted(drawn, edges - 1) + weighted(real, _faintness(real)), np.float32)


def _faintness(fine: Levels) -> Matte:
    return np.asarray(1 / (1 + np.square(np.square(fine[..., 1] / FAINT))), np.float32)


def weighted(picture: Levels, matte: Matte) -> Levels:
    """Several times quicker than broadcasting over the colours."""
    return np.asarray(picture * cv2.cvtColor(matte, cv2.COLOR_GRAY2RGB), np.float32)
