"""Finds faces of any size and at any angle."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from afs_models.faces.litert import LiteModel
from afs_models.faces.mesh import MeshFitter
from afs_models.geometry.landmarks import mesh_square
from afs_models.geometry.square import Pixels, Points, Square, as_complex

SIZE, STRIDE = 192, 4
LIKELY, SURE = 0.0, 1.2  # the detector's logits
PRESENT = 4.0  # the mesh network's logits
MOST_ZOOM = 16  # with the detector's own range, this reaches faces of 1/200 of the photo's side
SMALLEST_TILE = 320
MOST_PER_VIEW = 32


@dataclass(frozen=True)
class _Guess:
    square: Square
    logit: float


@dataclass(frozen=True)
class Detected:
    meshes: list[Points]  # largest first
    unclear: list[Square]  # likely faces to which no mesh fits


def _is_among(face: Square, others: Iterable[Square]) -> bool:
    return any(abs(face.centre - o.centre) < 0.25 * max(face.side, o.side) for o in others)


def _is_on_a_head(guess: _Guess, faces: Iterable[Square]) -> bool:
    """Close up, an ear or a curl looks a little like a face."""
    centre, side = guess.square.centre, guess.square.side
    return guess.logit < SURE and any(
        side < f.side / 3 and abs(centre - f.centre) < 0.65 * f.side for f in faces
    )


class FaceFinder:
    def __init__(self, detector: Path, mesh: Path) -> None:
        self.detector, self.fitter = LiteModel(detector), MeshFitter(mesh)

    def find(self, photo: Pixels, every: bool = False) -> Detected:
        """Search the whole photo, then ever smaller tiles.

        Unless `every` face is wanted, stop at the first scale that shows one: the largest is there.
        """
        meshes: list[Points] = []
        taken: list[Square] = []
        unclear: list[_Guess] = []
        for guesses in self._scales(photo, every):
            for guess in sorted(guesses, key=lambda guess: -guess.logit):
                if _is_among(guess.square, taken):
                    continue
                mesh, logit = self.fitter.fit(photo, guess.square, rounds=3)
                if logit <= PRESENT:
                    unclear += [] if _is_among(guess.square, (g.square for g in unclear)) else [guess]
                elif not _is_among(square := mesh_square(mesh), taken):
                    meshes.append(mesh)
                    taken.append(square)
            if meshes and not every:
                break
        return Detected(
            sorted(meshes, key=lambda mesh: -mesh_square(mesh).side),
            [g.square for g in unclear if not (_is_among(g.square, taken) or _is_on_a_head(g, taken))],
        )

    def _scales(self, photo: Pixels, every: bool) -> Iterator[list[_Guess]]:
        height, width = photo.shape[:2]
        whole = Square.around(photo)
        guesses = self._scan(photo, [whole])
        if every or not any(
            guess.logit > SURE and abs(np.angle(guess.square.axis)) < 0.6 for guess in guesses
        ):
            # A face that is turned or fills the frame shows better in one of these views.
            guesses += self._scan(photo, map(whole.turned, (1j, -1, -1j, 2)))
        yield guesses
        if every:
            yield self._at_edges(photo, whole)
        side = whole.side / 2
        while side >= max(whole.side / MOST_ZOOM, SMALLEST_TILE):
            xs, ys = (_tile_centres(length, side) for length in (width, height))
            yield self._scan(photo, (Square(complex(x, y), side) for x in xs for y in ys))
            side /= 2

    def _at_edges(self, photo: Pixels, whole: Square) -> list[_Guess]:
        """Faces that the photo's edge cuts in half, which a mirror at that edge makes whole."""
        height, width = photo.shape[:2]
        middles = (0.5j * height, width + 0.5j * height, 0.5 * width, 0.5 * width + 1j * height)
        views = [whole.turned(1.4), *(Square(middle, whole.axis) for middle in middles)]
        return [
            guess
            for guess in self._scan(photo, views, cv2.BORDER_REFLECT)
            if max(
                abs((offset := guess.square.centre - whole.centre).real) - width / 2,
                abs(offset.imag) - height / 2,
            )
            < 0.1 * guess.square.side
        ]

    def _scan(
        self, photo: Pixels, squares: Iterable[Square], border: int = cv2.BORDER_CONSTANT
    ) -> list[_Guess]:
        guesses = []
        for square in squares:
            view = square.view(photo, SIZE, border).astype(np.float32)
            boxes, logit = self.detector(view / 127.5 - 1)
            found: list[_Guess] = []
            for cell in np.argsort(-logit[:, 0])[: np.count_nonzero(logit > LIKELY)]:
                row, column = divmod(int(cell), SIZE // STRIDE)
                anchor = np.array([column + 0.5, row + 0.5], np.float32) * STRIDE
                places = (boxes[cell].reshape(-1, 2)[[0, 2, 3]] + anchor) / SIZE
                centre, left_eye, right_eye = map(complex, as_complex(square.to_photo(places)))
                side = 1.5 * float(boxes[cell, 2:4].max()) / SIZE * square.side
                face = Square(centre, complex(np.exp(1j * np.angle(right_eye - left_eye))) * side)
                if side > 0 and not _is_among(face, (other.square for other in found)):
                    found.append(_Guess(face, float(logit[cell, 0])))
            guesses += found[:MOST_PER_VIEW]
        return guesses


def _tile_centres(length: int, side: float) -> list[float]:
    """Tiles overlap by a quarter, so that a face too small for the scale above is whole in one."""
    count = max(math.ceil((length - side) / (0.75 * side)), 0) + 1
    return [float(x) for x in np.linspace(side / 2, length - side / 2, count)]
