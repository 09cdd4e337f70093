"""The algebra, with both kinds of h."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from afs_models.arithmetic import Form, evaluate, normalised
from afs_models.media.source import PhotoFile
from afs_models.networks.highway import Highway
from afs_models.stages.jobs import FaceToRender, FileOutput, InversionJob, SynthesisJob

codes = st.integers(0, 2**31).map(
    lambda seed: np.random.default_rng(seed).normal(0, 0.4, (18, 512)).astype("f4")
)
terms = st.lists(st.tuples(st.floats(0.01, 100), codes), min_size=1, max_size=3)


@pytest.fixture(scope="module", params=["projection", "highway"])
def value(request, local):
    torch.manual_seed(0)
    h = local.stages.styles.h if request.param == "projection" else Highway().eval().requires_grad_(False)
    return lambda *forms: evaluate(forms, lambda w: h(torch.from_numpy(w)).numpy(), local.stages.styles.axes)


def swap(source, target):
    return Form([(1, source)], [(1, target)])


def close(a, b):
    np.testing.assert_allclose(a, b, atol=1e-3)


@given(codes)
def test_a_face_swapped_with_itself_is_its_own_latent(value, w):
    close(value(swap(w, w))[0], w)


@given(terms, terms)
def test_equation_5_equals_equation_7(value, identities, styles):
    alphas, betas = (
        list(zip(normalised([a for a, _ in side], ""), [w for _, w in side], strict=True))
        for side in (identities, styles)
    )
    close(
        value(Form(alphas, betas))[0], sum(a * b * value(swap(s, t))[0] for a, s in alphas for b, t in betas)
    )


@given(codes, codes, st.floats(1e-300, 1e300), st.floats(1e-300, 1e300))
def test_a_mix_of_one_and_one_is_a_swap(value, s, t, a, b):
    close(value(Form([(*normalised([a], ""), s)], [(*normalised([b], ""), t)]))[0], value(swap(s, t))[0])


@given(codes, codes, terms)
def test_a_form_does_not_depend_on_its_batch(value, s, t, others):
    close(value(Form(others), swap(s, t), Form((), others))[1], value(swap(s, t))[0])


@given(codes, codes)
def test_the_shipped_h_meets_proposition_1(local, s, t):
    def h(w):
        return local.stages.styles.h(torch.from_numpy(w)[None])[0].numpy()

    close(h(s - h(s) + h(t)), h(t))


def test_pictures_do_not_depend_on_their_batch(local, portraits):
    files = [PhotoFile(path.read_bytes(), "") for path in portraits[:3]]
    together = [seen.faces[0] for seen in local.stages.inversion([InversionJob(file) for file in files])]
    close(together[1].latent.code, local.stages.inversion([InversionJob(files[1])])[0].faces[0].latent.code)
    jobs = [
        SynthesisJob([FaceToRender(together[0].latent.code, place)], FileOutput(), file, composite=True)
        for place, file in zip(together, files, strict=True)
    ]
    assert local.stages.synthesis(jobs)[1].picture.data == local.stages.synthesis(jobs[1:2])[0].picture.data
