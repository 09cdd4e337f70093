import numpy as np
import pytest
import torch

from tests.support.programs import ROOT

SAMPLED = np.s_[..., 3::16, 5::16]
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
NEEDS_BF16 = pytest.mark.skipif(not torch.cpu._is_avx512_bf16_supported(), reason="needs a CPU with bfloat16")
FAST_PATHS = [
    pytest.param({"device": "cpu", "precision": "bf16"}, id="bf16", marks=NEEDS_BF16),
    pytest.param({"device": "cuda"}, id="cuda", marks=NEEDS_GPU),
    pytest.param({"device": "cuda", "precision": "bf16"}, id="cuda-bf16", marks=NEEDS_GPU),
]


def matches(name, output):
    expected = np.load(ROOT / "tests/conformance/expected.npz")[name]
    return output.shape == expected.shape and np.linalg.norm(
        output.cpu().numpy() - expected
    ) <= 1e-4 * np.linalg.norm(expected)
