"""Generated faces made hard: turned to the side, masked, and one behind another."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from afs_models.geometry.landmarks import OVAL

MASK = [234, 116, 197, 345, 454, 323, 361, 288, 397, 365, 378, 152, 149, 136, 172, 58, 132, 93]


def mesh_of(local, image):
    return local.stages.inversion.finder.find(np.asarray(image)).meshes[0]


def masked(image, mesh, colour):
    image = image.copy()
    ImageDraw.Draw(image).polygon(mesh[MASK, :2].ravel().tolist(), colour)
    return image


def head(image, mesh):
    """The face and a rim of hair, with all else transparent."""
    outline, alpha = mesh[OVAL, :2], Image.new("L", image.size)
    ImageDraw.Draw(alpha).polygon((1.15 * outline - 0.15 * outline.mean(0)).ravel().tolist(), 255)
    return Image.merge("RGBA", (*image.split(), alpha))


def turned(image, mesh, degrees):
    """The head as a relief, at the depths of its mesh, seen from the side. The generator draws no profile."""
    side, fine = image.width, 6
    weights, depths = np.zeros((2, side, side), np.float32)
    x, y = mesh[:, :2].T.astype(int)
    weights[y, x], depths[y, x] = 1, mesh[:, 2]
    near, far = ([cv2.GaussianBlur(a, (0, 0), side / n) for a in (depths, weights)] for n in (90, 20))
    depth = (near[0] + 0.02 * far[0]) / (near[1] + 0.02 * far[1] + 1e-12)
    colours, depth = (cv2.resize(a, (fine * side, side)) for a in (np.asarray(head(image, mesh)), depth))
    rows, columns = np.nonzero(colours[..., 3] > 250)
    across, behind, turn = columns / fine - mesh[1, 0], depth[rows, columns], np.radians(degrees)
    order = np.argsort(across * np.sin(turn) - behind * np.cos(turn))  # the nearest is painted last
    places = (0.45 * side + across * np.cos(turn) + behind * np.sin(turn)).astype(int).clip(0, side - 1)
    result = np.full((side, side, 3), 211, np.uint8)
    (left, top), (right, bottom) = mesh[:, :2].min(0), mesh[:, :2].max(0)
    skull = (0.68 * side, top + 0.33 * (bottom - top)), (1.15 * (right - left), 0.95 * (bottom - top)), 0
    cv2.ellipse(result, skull, (60, 45, 35), -1)
    result[rows[order], places[order]] = colours[rows, columns, :3][order]
    return Image.fromarray(cv2.medianBlur(result, 3))
