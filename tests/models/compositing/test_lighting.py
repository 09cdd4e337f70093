import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from afs_models.geometry.blur import blur, blur_each
from afs_models.networks.lighting import BLACK, relit

SIDE = 96
STEPS = torch.linspace(-1, 1, SIDE)
DISC = (torch.hypot(STEPS, STEPS[:, None]) < 0.7).float()[None, None]


def noise(seed):
    return torch.rand(1, 3, SIDE, SIDE, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("sigma", [0.5, 1.0, 1.9, 2.0, 5.0, 22.0])
def test_each_quick_blur_is_the_plain_one(sigma):
    plain = blur_each(noise(0), torch.full((1, 1, 1, 1), sigma))
    torch.testing.assert_close(blur(noise(0), sigma), plain, atol=5e-4, rtol=0)


@given(st.lists(st.floats(-0.6, 0.6), min_size=6, max_size=6))
def test_coloured_light_from_one_side_reaches_the_rim_of_the_face(slopes):
    across, down = torch.tensor(slopes).view(2, 3, 1, 1)
    light = (across * STEPS + down * STEPS[:, None]).exp()
    face, target = (0.3 + 0.2 * noise(seed) for seed in (1, 2))
    ratio = relit(face, target * light, DISC) / (relit(face, target, DISC) * light)
    assert (ratio.log() * DISC).abs().max() < 0.01


@given(st.integers(0, SIDE - 1), st.integers(0, 12), st.integers(0, 99))
def test_a_face_that_barely_shows_is_still_relit_to_numbers(place, size, seed):
    weight = torch.zeros_like(DISC)
    weight[..., place : place + size, : 2 * size] = 1
    harsh = [BLACK + (blur(noise(seed + n), 3.0) > 0.5).float() for n in range(2)]
    assert relit(*harsh, weight).isfinite().all()
