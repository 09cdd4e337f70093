"""The two ways in which a render is laid on its target, before the learned compositor blends it in."""

from collections.abc import Sequence

import numpy as np
import torch

from afs_models.compositing.canvas import Canvas
from afs_models.compositing.compositor import FRAME_SIDE, Site, window_around
from afs_models.compositing.harmonise import Placement, harmonise
from afs_models.compositing.matte import feathered, head_mask
from afs_models.compositing.region import CROP_CORNER, CROP_SIDE, SMALL_FRAME_SIDE, face_region
from afs_models.compositing.spline import origins
from afs_models.geometry.crops import pixel_centres
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points, Square
from afs_models.geometry.tensors import to_tensor
from afs_models.networks.face_parser import FACE_CLASSES, FaceParser
from afs_models.networks.harmoniser import Harmoniser


def _crop_of(frame: Square) -> Square:
    centre = (complex(*CROP_CORNER[:2]) + CROP_SIDE * (0.5 + 0.5j)) / SMALL_FRAME_SIDE - (0.5 + 0.5j)
    return Square(frame.centre + frame.axis * centre, frame.axis * CROP_SIDE / SMALL_FRAME_SIDE)


class MeshCompositor:
    """For renders that follow the target only roughly: warp them on, and keep its eyes and teeth."""

    def __init__(self, network: Harmoniser, device: torch.device) -> None:
        self.network, self.device = network, device

    def site(self, photo: Pixels, square: Square, mesh: Points) -> Site:
        frame = ffhq_square(mesh)
        return Site(frame, mesh, window_around(frame.from_photo(mesh), margin=1), frame.side)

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
        crop = _crop_of(site.square)
        meshes = np.array([frame_mesh / len(frame), crop.from_photo(site.mesh) * CROP_SIDE], np.float32)
        rendered, target = torch.from_numpy(meshes).to(self.device).chunk(2)
        placement = Placement(crop, origins(rendered, target, CROP_SIDE), face_region(target, replace_eyes))
        harmonise(self.network, canvas, frame, placement, others)


class FrameCompositor:
    """For renders that lie exactly on the aligned target: replace what the parser calls face, eyes too.

    With no parser, replace what HiRes blends under.
    """

    def __init__(self, network: Harmoniser, parser: FaceParser | None, device: torch.device) -> None:
        self.network, self.parser, self.device = network, parser, device

    def site(self, photo: Pixels, square: Square, mesh: Points) -> Site:
        face = np.pad(self._face(photo, square, mesh)[2:-2, 2:-2], 2)
        places = np.argwhere(face)[:, ::-1] if face.any() else np.zeros((1, 2))
        window = window_around((places / SMALL_FRAME_SIDE).astype(np.float32), margin=0.3)
        return Site(square, mesh, window, FRAME_SIDE, feathered(face.astype(np.uint8), SMALL_FRAME_SIDE))

    @torch.inference_mode()
    def _face(self, photo: Pixels, square: Square, mesh: Points) -> np.ndarray:
        if self.parser is None:
            return head_mask(square.from_photo(mesh), SMALL_FRAME_SIDE) > 0
        view = to_tensor([square.view(photo, SMALL_FRAME_SIDE)], self.device)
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
        in_place = pixel_centres(SMALL_FRAME_SIDE, self.device)[None] / SMALL_FRAME_SIDE
        region = torch.from_numpy(site.matte).to(self.device)[None, None]
        harmonise(self.network, canvas, frame, Placement(site.square, in_place, region), others)
