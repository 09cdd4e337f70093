"""The two ways in which a drawn face gets into the target photo, at the photo's own size."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import torch

from afs_models.compositing.blend import relight, with_texture
from afs_models.compositing.canvas import Canvas, Patch, shrunk
from afs_models.compositing.glasses import glasses_matte
from afs_models.compositing.hands import HandFinder, hands_matte
from afs_models.compositing.matte import Matte, feathered, head_mask, openings, skin_matte
from afs_models.compositing.occlusion import uncovered
from afs_models.compositing.warp import bend
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.landmarks import OVAL, ffhq_square
from afs_models.geometry.square import CORNERS, Pixels, Points, Square, bounds
from afs_models.geometry.tensors import to_tensor
from afs_models.networks.face_parser import FACE_CLASSES, FaceParser
from afs_models.networks.window import GRID, Window

SIDE = 1024  # of the generator's frame
Paste = Callable[[Canvas, Pixels], None]


def _window(points: Points, margin: float) -> Window:
    """Around `points`, which are given in a frame of side 1."""
    rows, columns = bounds(points * GRID, (GRID, GRID), margin)
    return Window(rows.start, columns.start, rows.stop, columns.stop)


class MeshPaster:
    """For frames that follow the target only roughly: bend them on, and keep its eyes and teeth."""

    def __init__(self, fitter: MeshFitter, hands: HandFinder) -> None:
        self.fitter, self.hands = fitter, hands

    def plan(self, photo: Pixels, square: Square, mesh: Points) -> tuple[Window, Paste]:
        return _window(square.from_photo(mesh), margin=0.8), partial(self._paste, mesh)

    def _paste(self, mesh: Points, canvas: Canvas, frame: Pixels) -> None:
        square = ffhq_square(mesh)
        side, hands = square.side, self.hands.find(canvas.pixels, square)
        patch = Patch(canvas, mesh[OVAL], min(SIDE / side, 1))
        mesh, target, side = patch.place(mesh), patch.pixels, side * patch.scale
        frame = shrunk(frame, 0.5 ** int(np.log2(SIDE / side) + 0.3))
        face = bend(frame, self.fitter.fit_aligned(frame)[0], mesh, target.shape)
        matte = skin_matte(mesh, target.shape) * (1 - openings(mesh, target.shape))
        matte *= uncovered(face, target, mesh) * (1 - glasses_matte(target, mesh))
        matte *= 1 - hands_matte([patch.place(hand) for hand in hands], target.shape)
        patch.paste(with_texture(relight(face, target, matte, side), target, matte, side), matte)


class FramePaster:
    """For frames that lie exactly on the aligned target: replace what the parser calls face.

    With no parser, replace what HiRes blends under.
    """

    SIZE = 256

    def __init__(self, parser: FaceParser | None) -> None:
        self.parser = parser

    def plan(self, photo: Pixels, square: Square, mesh: Points) -> tuple[Window, Paste]:
        face = np.pad(self._face(photo, square, mesh)[1:-1, 1:-1], 1)
        places = np.argwhere(face)[:, ::-1] if face.any() else np.zeros((1, 2))
        matte = feathered(face.astype(np.uint8), self.SIZE)
        return _window((places / self.SIZE).astype(np.float32), 0.3), partial(self._paste, square, matte)

    @torch.inference_mode()
    def _face(self, photo: Pixels, square: Square, mesh: Points) -> np.ndarray:
        if self.parser is None:
            return head_mask(square.from_photo(mesh), self.SIZE) > 0
        view = to_tensor([square.view(photo, self.SIZE)], self.parser.head.weight.device)
        return np.isin(self.parser(view)[0].argmax(0).cpu().numpy(), FACE_CLASSES)

    @staticmethod
    def _paste(square: Square, matte: Matte, canvas: Canvas, frame: Pixels) -> None:
        patch = Patch(canvas, square.to_photo(CORNERS), min(SIDE / square.side, 1))
        corners, side = patch.place(square.to_photo(CORNERS))[:3] - 0.5, square.side * patch.scale

        def placed(picture: Pixels | Matte) -> np.ndarray:
            matrix = cv2.getAffineTransform(CORNERS[:3] * len(picture) - 0.5, corners)
            size = patch.pixels.shape[1::-1]
            return cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE)

        face, matte = placed(shrunk(frame, side / SIDE)), placed(matte)
        patch.paste(relight(face, patch.pixels, matte, side), matte)
