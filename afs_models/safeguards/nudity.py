"""Refuses photos that show nudity."""

import threading
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from afs_models.errors import ModelError, NudityError
from afs_models.geometry.square import Pixels, Square

SCREEN_INPUT_SIDE = 320
THRESHOLD = 0.4
REFUSED = (2, 3, 4, 6, 14)  # NudeNet's classes: bare buttocks, female breasts, genitals and anus


class NudityScreen:
    """Runs in OpenCV. ONNX Runtime is a little quicker, but sends telemetry once it is imported."""

    def __init__(self, model: Path) -> None:
        self._lock = threading.Lock()
        try:
            self._network = cv2.dnn.readNetFromONNX(str(model))
        except cv2.error as error:
            raise ModelError(
                f"the nudity screen cannot load, so nothing is swapped; delete {model.parent} and retry"
            ) from error

    def score(self, view: Pixels, classes: Sequence[int] = REFUSED) -> float:
        with self._lock:
            self._network.setInput(cv2.dnn.blobFromImage(view, 1 / 255))
            return float(self._network.forward()[0, 4:][list(classes)].max())  # after the boxes

    def check(self, photo: Pixels, faces: list[Square]) -> None:
        """Look at the whole photo, upright, and closer at the body of anyone who is small in it."""
        quarters = round(np.angle(faces[0].axis) / (np.pi / 2)) if faces else 0
        whole = Square.around(photo).turned(1j**quarters)
        bodies = [Square(face.centre + 1.5j * face.axis, 5 * face.axis) for face in faces]
        for square in [whole, *(body for body in bodies if body.side < whole.side / 2)]:
            if not self.score(square.view(photo, SCREEN_INPUT_SIDE, cv2.BORDER_CONSTANT)) < THRESHOLD:
                raise NudityError("the photo appears to show nudity, which AFS does not process")
