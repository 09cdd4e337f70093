import numpy as np
import pytest
import torch

from tests.support.programs import ROOT

SAMPLED = np.s_[..., 3::16, 5::16]
NEEDS_BF16 = pytest.mark.skipif(not torch.cpu._is_avx512_bf16_supported(), reason="needs a CPU with bfloat16")


def matches(name, output):
    expected = np.load(ROOT / "tests/conformance/expected.npz")[name]
    return output.shape == expected.shape and np.linalg.norm(
        output.cpu().numpy() - expected
    ) <= 1e-4 * np.linalg.norm(expected)
