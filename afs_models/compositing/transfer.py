"""Carries an edit into a real photo: the change from one render to another, and not the render itself.

The photo is warped as the renders' meshes differ, and shaded by the ratio of the renders. So the person stays
who they are, however roughly the generator draws them. Lengths are in sides of the mesh's square.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from afs_models.compositing.canvas import Canvas, Patch, shrunk
from afs_models.compositing.head_warp import Maps, interpolated, on_patch, warp_head
from afs_models.compositing.matte import Matte, feathered, filled
from afs_models.compositing.motion import FEATURES
from afs_models.compositing.toning import in_tone
from afs_models.faces.pose import mouth_opening
from afs_models.geometry.landmarks import (
    BROWS,
    INNER_LIPS,
    LEFT_EYE,
    OUTER_LIPS,
    OVAL,
    RIGHT_EYE,
    ffhq_square,
    mesh_square,
)
from afs_models.geometry.square import Pixels, Points

KNOTS = OVAL[::2] + FEATURES + INNER_LIPS
BROW_OUTLINES = [BROWS[:5] + BROWS[9:4:-1], BROWS[10:15] + BROWS[:14:-1]]
NOSTRILS = [64, 4, 294, 2]
SHARP_PARTS = [LEFT_EYE, RIGHT_EYE, OUTER_LIPS, NOSTRILS, *BROW_OUTLINES]  # whose edges are no wrinkles
# These were set by eye, on generated faces.
BLACK = 12.0  # levels, added to both sides of a ratio so that the darkest pixels do not rule it
LIGHT_REACH = 0.15  # over which light and skin tone are taken, which stay the photo's
SKIN_HUE = 0.25  # as a logarithm. A render's skin is up to this far from the photo's in any plain light
WRINKLE_WIDTH, WRINKLE_REACH = 0.012, 0.06  # the finer band's scale, and over which its roughness is taken
ROUGHER = 1.1  # the least ratio of two renders' fine power that is more than chance
DARKER_BY, BRIGHTER_BY = 0.1, 0.02  # how far beyond the new render a pixel may go, as a logarithm
NEW_MOUTH = (0.02, 0.045)  # changes of `mouth_opening` over which the render's mouth replaces the real one
BARE_LIPS = (0.4, 0.8)  # means of the matte on the lips, from covered to bare


@dataclass(frozen=True, repr=False)
class Drawn:
    frame: Pixels
    mesh: Points


@dataclass(frozen=True, repr=False)
class Change:
    before: Drawn
    after: Drawn
    mesh: Points  # of the real face
    goal: Points  # where that goes


def transfer(canvas: Canvas, change: Change, uncovered: NDArray[np.uint8], others: Sequence[Points]) -> None:
    """`uncovered` is a swap's matte of the face, which leaves out whatever is in front of it."""
    mesh, goal = change.mesh, change.goal
    warp_head(canvas, mesh, mesh[KNOTS], goal[KNOTS], others)
    face = _Face(canvas, goal, min(len(change.after.frame) / ffhq_square(goal).side, 1))
    skin, mouth = _mattes(face, mesh, shrunk(uncovered[face.patch.region], face.patch.scale))

    own, old, new = (
        np.log(levels + np.float32(BLACK))
        for levels in (face.patch.pixels, face.laid(change.before), face.laid(change.after))
    )
    old_light, new_light = (face.mean_nearby(own - render, skin, LIGHT_REACH) for render in (old, new))
    pictures = (own, old + old_light, new + new_light)
    broad = [cv2.GaussianBlur(picture, (0, 0), WRINKLE_WIDTH * face.side) for picture in pictures]
    fine = [picture - blurred for picture, blurred in zip(pictures, broad, strict=True)]
    result = own + skin[..., None] * (_shading(*broad) + _wrinkles(face, skin, *fine))
    result += mouth[..., None] * (new + _on_teeth(new_light) - result)
    difference = _toned(np.exp(result) - BLACK, face.patch.pixels) - face.patch.pixels
    face.patch.add(difference, np.maximum(skin, mouth), others)


def _mattes(face: "_Face", mesh: Points, levels: NDArray[np.uint8]) -> tuple[Matte, Matte]:
    """Where the photo is shaded, and where the render's mouth shows. `mesh` is the face before it moved."""
    goal, uncovered = face.mesh, levels.astype(np.float32) / 255
    eyes = face.near([goal[LEFT_EYE], goal[RIGHT_EYE]], 0.008, 0.028)
    skin = uncovered * face.inside() * (1 - eyes) * (1 - face.near([goal[INNER_LIPS]], 0, 0.01))
    lips = face.near([mesh[OUTER_LIPS]], 0.02, 0.03) * (1 - face.near([mesh[INNER_LIPS]], 0.01, 0.02))
    bare = np.interp((uncovered * lips).sum() / (lips.sum() + 1e-6), BARE_LIPS, (0, 1))
    replaced = np.interp(abs(mouth_opening(goal) - mouth_opening(mesh)), NEW_MOUTH, (0, 1))
    mouth = face.near([goal[INNER_LIPS]], 0.002, 0.014) * bare * replaced
    return skin.astype(np.float32), mouth.astype(np.float32)


def _shading(own: Maps, old: Maps, new: Maps) -> Maps:
    """The renders' ratio, as far as it leads towards the new one. All are logarithms.

    Beyond that, it would leave bright ghosts of folds that the old render has and the photo lacks.
    """
    return (new - old).clip((new - own).clip(max=0) - DARKER_BY, (new - own).clip(0) + BRIGHTER_BY)


def _wrinkles(face: "_Face", skin: Matte, own: Maps, old: Maps, new: Maps) -> Maps:
    """Adds the new render's where it is rougher than the old, and fades the photo's where it is smoother.

    A ratio would not do, as no two of the three have their wrinkles in the same places.
    """
    bare = 1 - face.near([face.mesh[part] for part in SHARP_PARTS], 0.005, 0.02)
    power = face.mean_nearby(np.square(np.dstack([old.mean(2), new.mean(2)])), skin * bare, WRINKLE_REACH)
    before, after = np.dsplit(power + 1e-6, 2)
    grown, faded = np.sqrt((1 - ROUGHER * before / after).clip(0)), (1 - after / before).clip(0)
    return bare[..., None] * (grown * new - faded * own)


def _on_teeth(light: Maps) -> Maps:
    """They are nearly white already, so the photo's light may only dim them, or if coloured tint them."""
    hue = light - (grey := light.mean(2, keepdims=True))
    return grey.clip(max=0) + hue - hue.clip(-SKIN_HUE, SKIN_HUE)


def _toned(result: Maps, photo: Pixels) -> Maps:
    pictures = (
        torch.from_numpy(levels / np.float32(127.5) - 1).permute(2, 0, 1)[None] for levels in (result, photo)
    )
    return 127.5 * (in_tone(*pictures)[0].permute(1, 2, 0).contiguous().numpy() + 1)


class _Face:
    """A face's patch of the canvas, at no finer a scale than its renders have."""

    def __init__(self, canvas: Canvas, mesh: Points, scale: float) -> None:
        self.mesh, self.square, self.patch = mesh, mesh_square(mesh), Patch(canvas, mesh, scale)
        self.side, self.shape = self.square.side * scale, self.patch.pixels.shape

    def laid(self, render: Drawn) -> Pixels:
        places = interpolated(render.mesh[KNOTS] - 0.5, self.mesh[KNOTS], self.square)
        places = on_patch(places, self.square, self.patch)
        return np.asarray(
            cv2.remap(render.frame, places, np.empty(0), cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        )

    def inside(self) -> Matte:
        hull = np.asarray(cv2.convexHull(self.patch.place(self.mesh)), np.float32)[:, 0]
        return feathered(filled([hull], self.shape), 1.5 * self.side)

    def near(self, outlines: list[Points], fades_from: float, fades_to: float) -> Matte:
        outside = 255 - filled([self.patch.place(outline) for outline in outlines], self.shape)
        distance = cv2.distanceTransform(outside, cv2.DIST_L2, 5) / np.float32(self.side)
        return np.asarray(np.clip((fades_to - distance) / (fades_to - fades_from), 0, 1), np.float32)

    def mean_nearby(self, maps: Maps, skin: Matte, reach: float) -> Maps:
        size, weights = (2 * round(reach * self.side / 2) + 1,) * 2, skin[..., None] + np.float32(1e-3)
        sums = cv2.blur(cv2.blur(np.dstack([maps * weights, weights]), size), size)
        return np.asarray(sums[..., :-1] / sums[..., -1:], np.float32)
