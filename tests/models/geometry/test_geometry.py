import cmath

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Square
from afs_models.geometry.tensors import to_pixels, to_tensor, views

squares = st.builds(
    lambda x, y, side, angle: Square(complex(x, y), cmath.rect(side, angle)),
    *(st.floats(100, 156), st.floats(100, 156), st.floats(20, 130), st.floats(-3.14, 3.14)),
)
RAMP = np.dstack([*np.mgrid[:256, :256][::-1], np.zeros((256, 256))]).astype(np.uint8)  # shows x and y
MESH = np.random.default_rng(0).random((468, 3), np.float32)


@given(squares)
def test_points_go_into_a_square_and_back(square):
    np.testing.assert_allclose(square.from_photo(square.to_photo(MESH)), MESH, atol=1e-4)


@given(squares, st.sampled_from([16, 64]))
def test_a_view_shows_the_places_that_its_square_names(square, size):
    centres = (np.dstack(np.mgrid[:size, :size][::-1]).reshape(-1, 2) + 0.5) / size
    wanted = square.to_photo(centres).reshape(size, size, 2) - 0.5
    with_gradients = to_pixels(
        views(to_tensor([RAMP]), [Square(square.centre / 256, square.axis / 256)], size)
    )[0]
    for view in (square.view(RAMP, size), with_gradients):
        assert np.abs(view[1:-1, 1:-1, :2] - wanted[1:-1, 1:-1]).max() < 1.3


@given(squares)
def test_alignment_follows_the_face_wherever_it_lies(square):
    moved = square.to_photo(MESH)
    np.testing.assert_allclose(
        ffhq_square(moved).from_photo(moved), ffhq_square(MESH).from_photo(MESH), atol=2e-3
    )
