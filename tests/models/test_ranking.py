"""The order of faces, and which one a place means, on made-up detections."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afs_models.errors import FaceTurnedError, NoFaceError
from afs_models.faces.choose import choose
from afs_models.faces.detection import Detection
from afs_models.faces.fits import FittedFace
from afs_models.faces.ranking import WIDEST_TIE, ranked


def face(x, y, side, problem=FaceTurnedError):
    """With a problem, its size is the detection's, and so it needs no mesh."""
    return FittedFace(Detection(complex(x, y), 0.8 * side, side, np.zeros((5, 2)), 0.9), None, 0, problem)


@given(st.integers(1, 3), st.integers(1, 5), st.randoms())
def test_faces_of_nearly_one_size_are_in_reading_order(rows, columns, random):
    def near(value, by):
        return value + random.uniform(-by, by)

    group = [
        face(near(150 * x, 20), near(200 * y, 30), near(100, 3.5))
        for y in range(rows)
        for x in range(columns)
    ]
    faces = [face(900, 900, 130), *group, face(0, -200, 70)]
    assert ranked(random.sample(faces, len(faces))) == faces


@given(st.lists(st.floats(20, 200), max_size=60))
def test_no_face_comes_before_one_that_is_much_larger(sides):
    order = [one.side for one in ranked([face(300 * n, 0, side) for n, side in enumerate(sides)])]
    assert sorted(order) == sorted(sides)
    assert all(max(order[n:]) <= 1.001 * WIDEST_TIE * side for n, side in enumerate(order))


def test_a_place_means_the_face_that_fits_it_best():
    faces = [face(200, 200, 300, None), face(330, 300, 60, None)]
    meant = {
        (300, 270, 360, 330): 1,
        (0, 0, 420, 600): 0,
        (190, 190, 200, 200): 0,
        335 + 290j: 1,
        100 + 250j: 0,
    }
    assert {place: choose(place, faces, None)[0] for place in meant} == meant
    for place in ((500, 0, 600, 90), 420 + 50j, complex("nan")):
        with pytest.raises(NoFaceError, match="no face at"):
            choose(place, faces, None)
