"""The comparisons of `make gpu-check`, as far as a CPU can run them."""

import pytest
import torch

import afs
from afs.bench.inputs import Inputs
from tests.gpu import check
from tests.gpu.comparisons import LEAST_PSNR, agreement, calls_for
from tests.gpu.simulated import simulated_gpu
from tests.support.conformance import NEEDS_BF16


@pytest.fixture(scope="module")
def differing(exact, tmp_path_factory):
    """Names the calls on which an engine differs from float32."""
    calls = calls_for("compact", Inputs(exact, tmp_path_factory.mktemp("inputs")))
    expected = {name: call(exact) for name, call in calls.items()}
    return lambda engine: [
        name for name, call in calls.items() if agreement(expected[name], call(engine)) <= LEAST_PSNR
    ]


@NEEDS_BF16
@pytest.mark.parametrize("prepacking", [True, False], ids=["prepacked", "plain, as on a GPU"])
def test_bfloat16_stays_within_40_db_of_float32(differing, monkeypatch, prepacking):
    monkeypatch.setattr("afs_models.networks.prepacking._can_prepack", lambda conv: prepacking)
    assert differing(afs.load(device="cpu", precision="bf16")) == []


def test_no_call_mixes_devices(differing):
    with simulated_gpu():
        moved = torch.ones(2).to("cuda")
        for mistake in (lambda: moved + torch.ones(2), (2 * moved).numpy):
            with pytest.raises((RuntimeError, TypeError), match="GPU"):
                mistake()
        engine = afs.load(device="cuda")
        assert engine.stages.synthesis.generator.w_avg.is_cuda and differing(engine) == []


def test_the_check_fails_on_a_picture_that_differs_and_says_that_it_had_no_gpu(monkeypatch, capsys):
    def sample(engine):
        return engine.sample(next(seeds)).image, (0, 0, 1024, 1024)

    seeds = iter([1, 2])
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(check, "FAMILIES", ["compact"])
    monkeypatch.setattr(check, "precisions", lambda device: ["fp32"])
    monkeypatch.setattr(check, "calls_for", lambda *_: {"sample": sample})
    monkeypatch.setattr(check, "time_swaps", lambda *_: None)
    with pytest.raises(SystemExit, match="compact, cpu, fp32: sample"):
        check.main()
    assert "NO GPU WAS MEASURED" in capsys.readouterr().out


def test_the_check_names_the_models_that_the_cache_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("AFS_MODELS", str(tmp_path))
    with pytest.raises(SystemExit, match=r"downloads nothing.*yunet-v1/detector\.safetensors"):
        check.main()
    assert not list(tmp_path.iterdir())
