"""Detects faces of any size and at any angle: a scan proposes places, and a closer look scores each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from afs_models.cores import side_by_side
from afs_models.faces.detection import LEAST_THRESHOLD, SAME_PLACE, SURE, THRESHOLD, Detection, distinct
from afs_models.geometry.square import CORNERS, Pixels, Square
from afs_models.networks.yunet import STRIDES, YuNet

GLANCE_SIDE = 352  # of the one quick scan, which sees faces down to a thirtieth of the photo
# The finest scale of a full search, for the photo as it is and for its three other ways up. A profile
# of 20 px needs every pixel; turned photos are rare, and their scans would take most of the time.
UPRIGHT_SCALE, TURNED_SCALE = 1, 0.65
LEVEL_STEP = 4  # between the scales of a full search, well within YuNet's range of 30
COARSEST_SIDE = 320  # at which even a face that fills the photo is within that range
TILE_SIDE = 640  # at most; a larger one outgrows a CPU's cache, and takes twice as long a pixel
TILE_OVERLAP = 80  # so a face is whole in one tile, or large enough for the next scale
# A small face that lies half-way between two ways up can score under 0.3 in every scan, and over 0.9 close up.
SMALL_FACE, LEAST_SMALL_SCORE = 36, 0.18  # pixels, and the score from which it gets a closer look
BEYOND_DOUBT = 0.9  # a score that a glance takes as it is, if the face is upright
# A closer look's side in pixels, and in sides of the face. Under stripes of shadow or a mask, a face
# scores well only from about 64 px.
TURNING_SIDE, TURNING_ZOOM = 96, 1.5
SCORING_SIDE, SCORING_ZOOMS = 160, (2, 1.4, 2.8)
BOX_ERROR = 3  # pixels of the photo by which a scan can misplace the smallest faces
BEHIND_SIDE, BEHIND_ZOOM = 256, 2.5
PAINT = (128, 128, 128)
# Of a face's box, which the face behind it drags towards itself. Of 40 half hidden faces this found 37, where
# the whole width found 35; a narrower one made false faces of ears.
PAINTED_WIDTH = 0.8
SAME_WAY_UP = 0.35  # about 20 degrees, as a distance between two directions
EIGHTH_TURNS = tuple(complex(np.exp(0.25j * np.pi * n)) for n in range(8))


@dataclass(frozen=True)
class _Guesses:
    """YuNet's answer for one view, in the view's pixels."""

    scores: NDArray[np.float32]
    boxes: NDArray[np.float32]
    keypoints: NDArray[np.float32]

    def peaks(self, threshold: float) -> Sequence[int]:
        """The cells that score best among those whose boxes overlap by half."""
        cells = np.flatnonzero(self.scores >= threshold)
        centres, sizes = np.hsplit(self.boxes[cells], 2)
        rectangles = np.hstack([centres - sizes / 2, sizes]).tolist()
        return [cells[n] for n in cv2.dnn.NMSBoxes(rectangles, self.scores[cells].tolist(), 0, 0.5)]

    def detection(self, cell: int, view: Square, size: int) -> Detection:
        """In the photo's pixels, for a view of `size` pixels."""
        (x, y, width, height), scale = self.boxes[cell].tolist(), view.axis / size
        centre = view.centre + (complex(x, y) - size * (0.5 + 0.5j)) * scale
        keypoints = view.to_photo(self.keypoints[cell] / np.float32(size))
        return Detection(centre, width * scale, height * abs(scale), keypoints, float(self.scores[cell]))


class FaceDetector:
    def __init__(self, network: YuNet) -> None:
        self.network = network

    def glance(self, photo: Pixels) -> list[Detection]:
        """The faces that are about upright and not tiny."""
        proposals = self._scan(photo, Square.around(photo), GLANCE_SIDE, quarter_turns=[0])
        return distinct([p if _is_plain(p) else self._close_up(photo, p) for p in distinct(proposals)])

    def search(self, photo: Pixels) -> list[Detection]:
        """Every face from 20 px. It takes time in step with the photo's pixels."""
        scans = [
            (tile, size, quarter_turns)
            for scale, quarter_turns in ((UPRIGHT_SCALE, [0]), (TURNED_SCALE, [1, 2, 3]))
            for tiles, size in _levels(photo, scale)
            for tile in tiles
        ]
        proposals = list(chain(*side_by_side(lambda scan: self._scan(photo, *scan), scans)))
        # A weak guess is often the wrong way up, so the best upright one gets a look of its own.
        upright = [proposal for proposal in proposals if not proposal.tilted]
        looks = list(dict.fromkeys(distinct(proposals) + distinct(upright)))
        faces = distinct(side_by_side(partial(self._close_up, photo), looks))
        behind = side_by_side(partial(self._behind, photo), [face for face in faces if face.score >= SURE])
        return distinct([*faces, *chain(*behind)])

    def again(self, photo: Pixels, face: Detection) -> Detection:
        """The same face, in a video's next frame."""
        return self._scored(photo, Square(face.centre, face.side * face.level))

    def upside_down(self, photo: Pixels, face: Detection) -> Detection:
        """The same face, read the other way up."""
        return self._scored(photo, Square(face.centre, -face.side * face.level))

    def _scan(self, photo: Pixels, tile: Square, size: int, quarter_turns: list[int]) -> list[Detection]:
        proposals, view = [], tile.view(photo, size, cv2.BORDER_CONSTANT)
        for quarters in quarter_turns:
            [guesses] = self._guess([np.rot90(view, quarters)])
            cells = guesses.peaks(LEAST_SMALL_SCORE)
            seen = (guesses.detection(cell, tile.turned(1j**quarters), size) for cell in cells)
            proposals += [face for face in seen if _is_worth_a_look(face) and _is_whole(face, tile, photo)]
        return proposals

    def _behind(self, photo: Pixels, face: Detection) -> list[Detection]:
        """Faces that `face` half hides. It draws every guess near it to itself, until it is painted out."""
        around = Square(face.centre, BEHIND_ZOOM * face.side * face.level)
        view = around.view(photo, BEHIND_SIDE, cv2.BORDER_CONSTANT)
        oval = (around.from_photo(face.oval) - 0.5) * (PAINTED_WIDTH, 1) + 0.5
        cv2.fillPoly(view, [(oval * BEHIND_SIDE).astype(np.int32)], PAINT)
        [guesses] = self._guess([view])
        seen = (guesses.detection(cell, around, BEHIND_SIDE) for cell in guesses.peaks(THRESHOLD))
        return [other for other in seen if _is_beside(other, face)]

    def _close_up(self, photo: Pixels, proposal: Detection) -> Detection:
        """Find which way up the face is, and score it that way up."""
        face = Square(proposal.centre, proposal.side)
        looks = self._looks(photo, face, [TURNING_ZOOM * turn for turn in EIGHTH_TURNS], TURNING_SIDE)
        best = max(looks, key=lambda look: look.score)
        ways = [proposal] if abs(best.level - proposal.level) < SAME_WAY_UP else [proposal, best]
        scored = [self._scored(photo, Square(way.centre, way.side * way.level)) for way in ways]
        # The scan may have seen it larger, and so better, than any closer look does.
        return max([*scored, proposal] if proposal.score >= SURE else scored, key=lambda look: look.score)

    def _scored(self, photo: Pixels, face: Square) -> Detection:
        """A face scores well at most zooms, and a thing that happens to look like one does not."""
        looks = list(self._looks(photo, face, SCORING_ZOOMS, SCORING_SIDE))
        best = max(looks, key=lambda look: look.score)
        return replace(best, score=float(np.median([look.score for look in looks])))

    def _looks(self, photo: Pixels, face: Square, turns: Sequence[complex], size: int) -> Iterator[Detection]:
        """The best guess at this face, and not at a neighbour, in each turned and zoomed view of it."""
        views = [face.turned(turn) for turn in turns]
        pictures = [view.view(photo, size, cv2.BORDER_CONSTANT) for view in views]
        for view, guesses in zip(views, self._guess(pictures), strict=True):
            side = size * face.side / view.side
            reach = SAME_PLACE * side + size * BOX_ERROR / view.side
            near = np.linalg.norm(guesses.boxes[:, :2] - size / 2, axis=1) < reach
            own = replace(guesses, scores=guesses.scores * near * (guesses.boxes[:, 2:].max(1) > side / 2))
            yield own.detection(int(own.scores.argmax()), view, size)

    @torch.inference_mode()
    def _guess(self, views: Sequence[Pixels]) -> list[_Guesses]:
        batch = torch.from_numpy(np.stack(views)).float().permute(0, 3, 1, 2)
        return [_Guesses(*each) for each in zip(*(x.numpy() for x in self.network(batch)), strict=True)]


def _is_worth_a_look(face: Detection) -> bool:
    return face.score >= LEAST_THRESHOLD or face.side < SMALL_FACE


def _is_whole(face: Detection, tile: Square, photo: Pixels) -> bool:
    """Part of a face that a tile's edge cuts off scores as well as a whole one."""
    around = face.to_photo(1.3 * CORNERS - 0.15).clip(0, photo.shape[1::-1]).astype(np.float32)
    return bool((np.abs(tile.from_photo(around) - 0.5) < 0.501).all())


def _is_beside(other: Detection, face: Detection) -> bool:
    """Overlapping it, and of about its size. Once a face is painted out, its chin or ear looks like another."""
    offset, size = (other.centre - face.centre) / face.level / face.side, other.side / face.side
    return abs(offset.imag) < abs(offset.real) and SAME_PLACE < abs(offset) < 0.8 and 0.6 < size < 1.4


def _is_plain(proposal: Detection) -> bool:
    return proposal.score >= BEYOND_DOUBT and not proposal.tilted


def _levels(photo: Pixels, finest: float) -> Iterator[tuple[list[Square], int]]:
    """For each scale from the finest, tiles that cover the photo, and their side in pixels."""
    height, width = photo.shape[:2]
    scale = finest * max(1, min(TILE_SIDE / max(height, width), 2))  # a small photo is enlarged
    while True:
        longest = max(height, width) * scale
        count = math.ceil(max(longest - TILE_OVERLAP, 1) / (TILE_SIDE - TILE_OVERLAP))
        size = STRIDES[-1] * math.ceil((longest + (count - 1) * TILE_OVERLAP) / count / STRIDES[-1])
        xs, ys = (_tile_centres(length * scale, size) / scale for length in (width, height))
        yield [Square(complex(x, y), size / scale) for x in xs for y in ys], size
        if longest <= COARSEST_SIDE:
            return
        scale /= LEVEL_STEP


def _tile_centres(length: float, size: int) -> NDArray[np.float64]:
    count = math.ceil(max(length - TILE_OVERLAP, 1) / (size - TILE_OVERLAP)) if length > size else 1
    return np.linspace(size / 2, length - size / 2, count) if count > 1 else np.array([length / 2])
