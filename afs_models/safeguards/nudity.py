"""Refuses photos that show nudity."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch

from afs_models.errors import NudityError
from afs_models.faces.detection import SURE, Detection
from afs_models.geometry.square import Pixels, Points, Square
from afs_models.networks.yolo import STRIDES, Yolo

SCREEN_INPUT_SIDE = 320
THRESHOLD = 0.4
BODY_SIDE, BODY_BELOW_FACE = 7, 2  # in heights of a face: a view from above the head to the knees
REFUSED = (2, 3, 4, 6, 14)  # NudeNet's classes: bare buttocks, female breasts, genitals and anus


class NudityScreen:
    def __init__(self, network: Yolo, device: torch.device, dtype: torch.dtype) -> None:
        self._network, self._device, self._dtype = network, device, dtype

    @torch.inference_mode()
    def score(self, view: Pixels, heads: Sequence[Points] = (), classes: Sequence[int] = REFUSED) -> float:
        """The best anywhere but inside `heads`, which are outlines in the view's pixels."""
        picture = (torch.tensor(view, device=self._device)[None].permute(0, 3, 1, 2) / 255).to(self._dtype)
        elsewhere = np.ones(view.shape[:2], np.uint8)
        for head in heads:
            cv2.fillConvexPoly(elsewhere, head.astype(np.int32), 0)
        best = []
        for logits, stride in zip(self._network(picture), STRIDES, strict=True):
            centres = elsewhere[stride // 2 :: stride, stride // 2 :: stride]
            best.append((logits[0, list(classes)].sigmoid().cpu().numpy() * centres).max())
        return float(np.max(best))

    def check(self, photo: Pixels, faces: Sequence[Detection]) -> None:
        """Look at the whole photo, upright, and closer at the body of everyone who is small in it."""
        quarters = round(np.angle(faces[0].level) / (np.pi / 2)) if faces else 0
        whole = Square.around(photo).turned(1j**quarters)
        # NudeNet takes a small bald head for a breast, and among a crowd there usually is one.
        heads = [face.oval for face in faces if face.score >= SURE]
        for square in [whole, *_bodies(faces, smaller_than=whole.side / 2)]:
            view = square.view(photo, SCREEN_INPUT_SIDE, cv2.BORDER_CONSTANT)
            heads_in_view = [square.from_photo(head) * SCREEN_INPUT_SIDE for head in heads]
            if not self.score(view, heads_in_view) < THRESHOLD:
                raise NudityError("the photo appears to show nudity, which AFS does not process")


def _bodies(faces: Sequence[Detection], smaller_than: float) -> list[Square]:
    """People of about one size who stand close together share a view."""
    views: list[Square] = []
    for face in faces:
        across = face.side * face.level
        body = Square(face.centre + 1j * BODY_BELOW_FACE * across, BODY_SIDE * across)
        shared = (
            abs(v.centre - body.centre) < 0.2 * v.side and abs(v.axis - body.axis) < v.side / 2 for v in views
        )
        if body.side < smaller_than and not any(shared):
            views.append(body)
    return views
