"""The two ways in which a render gets into the target photo, at the photo's own size."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from afs_models.compositing.blend import relight, with_texture
from afs_models.compositing.canvas import Canvas, Patch, shrunk
from afs_models.compositing.compositor import FRAME_SIDE, Site, window_around
from afs_models.compositing.glasses import glasses_matte
from afs_models.compositing.hands import HandFinder, hands_matte
from afs_models.compositing.matte import Matte, feathered, head_mask, openings, skin_matte
from afs_models.compositing.occlusion import uncovered
from afs_models.compositing.warp import warp
from afs_models.geometry.landmarks import OVAL, ffhq_square
from afs_models.geometry.square import CORNERS, Pixels, Points, Square
from afs_models.geometry.tensors import to_tensor
from afs_models.networks.face_parser import FACE_CLASSES, FaceParser

PARSER_INPUT_SIDE = 256


class MeshCompositor:
    """For renders that follow the target only roughly: warp them on, and keep its eyes and teeth."""

    def __init__(self, hands: HandFinder) -> None:
        self.hands = hands

    def site(self, photo: Pixels, square: Square, mesh: Points) -> Site:
        return Site(square, mesh, window_around(square.from_photo(mesh), margin=0.8), ffhq_square(mesh).side)

    def paste(
        self,
        canvas: Canvas,
        site: Site,
        frame: Pixels,
        frame_mesh: Points,
        *,
        others: Sequence[Points] = (),
        replace_eyes: bool = False,
    ) -> None:
        hands = self.hands.find(canvas.pixels, ffhq_square(site.mesh))
        patch = Patch(canvas, site.mesh[OVAL], min(FRAME_SIDE / site.side, 1))
        mesh, target, side = patch.place(site.mesh), patch.pixels, site.side * patch.scale
        face = warp(frame, frame_mesh, mesh, target.shape)
        matte = skin_matte(mesh, target.shape) * (1 - openings(mesh, target.shape, eyes=not replace_eyes))
        matte *= uncovered(face, target, mesh) * (1 if replace_eyes else 1 - glasses_matte(target, mesh))
        matte *= 1 - hands_matte([patch.place(hand) for hand in hands], target.shape)
        patch.paste(with_texture(relight(face, target, matte, side), target, matte, side), matte, others)


class FrameCompositor:
    """For renders that lie exactly on the aligned target: replace what the parser calls face, eyes too.

    With no parser, replace what HiRes blends under.
    """

    def __init__(self, parser: FaceParser | None) -> None:
        self.parser = parser

    def site(self, photo: Pixels, square: Square, mesh: Points) -> Site:
        face = np.pad(self._face(photo, square, mesh)[1:-1, 1:-1], 1)
        places = np.argwhere(face)[:, ::-1] if face.any() else np.zeros((1, 2))
        window = window_around((places / PARSER_INPUT_SIDE).astype(np.float32), margin=0.3)
        return Site(square, mesh, window, FRAME_SIDE, feathered(face.astype(np.uint8), PARSER_INPUT_SIDE))

    @torch.inference_mode()
    def _face(self, photo: Pixels, square: Square, mesh: Points) -> np.ndarray:
        if self.parser is None:
            return head_mask(square.from_photo(mesh), PARSER_INPUT_SIDE) > 0
        view = to_tensor([square.view(photo, PARSER_INPUT_SIDE)], self.parser.head.weight.device)
        return np.isin(self.parser(view)[0].argmax(0).cpu().numpy(), FACE_CLASSES)

    def paste(
        self,
        canvas: Canvas,
        site: Site,
        frame: Pixels,
        frame_mesh: Points,
        *,
        others: Sequence[Points] = (),
        replace_eyes: bool = False,
    ) -> None:
        assert site.matte is not None, "the site is this compositor's own"
        square = site.square
        patch = Patch(canvas, square.to_photo(CORNERS), min(FRAME_SIDE / square.side, 1))
        corners, side = patch.place(square.to_photo(CORNERS))[:3] - 0.5, square.side * patch.scale

        def placed(picture: Pixels | Matte) -> np.ndarray:
            matrix = cv2.getAffineTransform(CORNERS[:3] * len(picture) - 0.5, corners)
            size = patch.pixels.shape[1::-1]
            return cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE)

        face, matte = placed(shrunk(frame, side / len(frame))), placed(site.matte)
        patch.paste(relight(face, patch.pixels, matte, side), matte, others)
