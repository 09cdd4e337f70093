"""Names for points of the 468-point face mesh, and the squares that they define.

Left and right are the viewer's. Each outline goes once around.
"""

from afs_models.geometry.square import Points, Square, as_complex

# fmt: off
OVAL = [10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
        152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109]
LEFT_EYE = [33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7]
RIGHT_EYE = [263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249]
INNER_LIPS = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415,
              308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
OUTER_LIPS = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409,
              291, 375, 321, 405, 314, 17, 84, 181, 91, 146]
BROWS = [70, 63, 105, 66, 107, 46, 53, 52, 65, 55,
         300, 293, 334, 296, 336, 276, 283, 282, 295, 285]
NOSE = [168, 6, 197, 195, 5, 4, 1, 2, 98, 97, 326, 327]
# fmt: on
FOREHEAD = [21, 54, 103, 67, 109, 10, 338, 297, 332, 284, 251, 301, 293, 334, 296, 336, 107, 66, 105, 63, 71]
EYE_CORNERS = [33, 263]
# The eyes' corners and the nose's base, and where dlib expects them about the centre of a crop of side 1.
DLIB_POINTS = [33, 133, 362, 263, 2]
DLIB_TEMPLATE = [-0.253 - 0.191j, -0.111 - 0.181j, 0.097 - 0.181j, 0.24 - 0.191j, -0.007 + 0.085j]
MOUTH_CORNERS = [61, 291]
# What the narrow HiRes reads pose and expression from.
GUIDES = (
    OVAL[::3]
    + LEFT_EYE[::4]
    + RIGHT_EYE[::4]
    + INNER_LIPS[::5]
    + OUTER_LIPS[::5]
    + BROWS[:5:2]
    + BROWS[10:15:2]
    + [168, 4, 98, 327]
)


def ffhq_square(mesh: Points) -> Square:
    """The crop that FFHQ's alignment takes, which is the frame that the generators draw."""
    points = as_complex(mesh)
    left, right = complex(points[LEFT_EYE].mean()), complex(points[RIGHT_EYE].mean())
    eyes, across = (left + right) / 2, right - left
    down = complex(points[MOUTH_CORNERS].mean()) - eyes
    axis = across - 1j * down
    return Square(eyes + 0.1 * down, axis / abs(axis) * max(4 * abs(across), 3.6 * abs(down)))


def mesh_square(mesh: Points) -> Square:
    """The crop that the mesh network expects: eyes level, and a quarter of the face as margin."""
    points = as_complex(mesh)
    across = complex(points[EYE_CORNERS[1]] - points[EYE_CORNERS[0]])
    turn = across / abs(across)
    level = points / turn
    low, high = (complex(edge(level.real), edge(level.imag)) for edge in (min, max))
    size = high - low
    return Square((low + high) / 2 * turn, 1.5 * max(size.real, size.imag) * turn)


def chip_square(mesh: Points) -> Square:
    """The crop that dlib's recogniser expects: a fit of the eye corners and the nose's base."""
    places = as_complex(mesh)[DLIB_POINTS]
    mean = sum(DLIB_TEMPLATE) / len(DLIB_TEMPLATE)
    spread = [point - mean for point in DLIB_TEMPLATE]
    axis = complex(places @ [p.conjugate() for p in spread]) / sum(abs(p) ** 2 for p in spread)
    return Square(complex(places.mean()) - axis * mean, axis)
