import cmath

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from afs_models.compositing.matte import filled
from afs_models.compositing.region import CROP_CORNER, CROP_SIDE, face_region
from afs_models.compositing.spline import PINNED, origins
from afs_models.geometry.crops import as_complex, pixel_centres, sample
from afs_models.geometry.landmarks import INNER_LIPS, LEFT_EYE, OVAL, RIGHT_EYE


@pytest.fixture(scope="module")
def meshes(local, faces):
    """(4, 468, 3), in the crop's pixels."""
    fitted = [local.pack.fitter().fit_aligned(np.asarray(face))[0] / 4 - CROP_CORNER for face in faces]
    return torch.tensor(np.array(fitted), dtype=torch.float32)


@settings(max_examples=10)
@given(st.floats(0.5, 3), st.floats(-1, 1), st.complex_numbers(max_magnitude=40))
def test_the_warp_between_similar_meshes_is_that_similarity(meshes, scale, angle, shift):
    turn = cmath.rect(scale, angle)
    moved = torch.view_as_real(as_complex(meshes[:1]) * turn + shift)
    wanted = pixel_centres(CROP_SIDE, meshes.device) * turn + shift
    assert (origins(moved, meshes[:1], CROP_SIDE)[0] - wanted)[2:-2, 2:-2].abs().max() < 0.05


def test_the_warp_lands_one_faces_lids_and_lips_on_anothers(meshes):
    rendered, target = meshes.roll(1, 0), meshes
    places = torch.view_as_real(origins(rendered, target, CROP_SIDE)).permute(0, 3, 1, 2)
    landed = sample(places, as_complex(target[:, None, PINNED]))[:, :, 0].mT
    assert (landed - rendered[:, PINNED, :2]).norm(dim=2).median() < 0.3
    assert (target - rendered)[:, PINNED, :2].norm(dim=2).median() > 2


def test_the_region_is_the_face_without_its_openings(meshes):
    for mesh, kept, replaced in zip(
        meshes.numpy(), face_region(meshes), face_region(meshes, True), strict=True
    ):
        face, left, right, mouth = (
            filled([mesh[part]], (CROP_SIDE, CROP_SIDE)) > 0
            for part in (OVAL, LEFT_EYE, RIGHT_EYE, INNER_LIPS)
        )
        kept, replaced = kept[0].numpy(), replaced[0].numpy()
        assert kept[face & ~(left | right | mouth)].mean() > 0.8 and kept[~face].mean() < 0.01
        assert max(kept[left].mean(), kept[right].mean()) < 0.35 and replaced[left | right].min() == 1
        assert mouth.sum() < 300 or replaced[mouth].mean() < 0.3
