import numpy as np

from tests.support.programs import ROOT

SAMPLED = np.s_[..., 3::16, 5::16]


def matches(name, output):
    expected = np.load(ROOT / "tests/conformance/expected.npz")[name]
    return output.shape == expected.shape and np.linalg.norm(
        output.cpu().numpy() - expected
    ) <= 1e-4 * np.linalg.norm(expected)
