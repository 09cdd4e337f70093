"""The paper pack, on stand-in checkpoints, against what the authors' own networks made of them."""

import functools
import shutil
import threading
from dataclasses import replace
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch

import afs
from afs.bench.inputs import Inputs
from afs.cli.models import pull
from afs_models.errors import ModelError, SpaceMismatchError
from afs_models.networks.window import Window
from afs_models.packs import paper
from afs_models.packs.convert import published
from afs_models.packs.convert.checkpoint import Checkpoint
from afs_models.training.objectives.paper import PaperObjective
from afs_models.training.recipe import PRESETS
from tests.conformance.make_checkpoints import checkpoint, latent, picture
from tests.gpu.comparisons import LEAST_PSNR, agreement, calls_for
from tests.support.conformance import NEEDS_BF16, SAMPLED, matches


@pytest.fixture(scope="module")
def engine(home, tmp_path_factory):
    """Pulled as a user would, from a local server. The stand-ins cannot have the real hashes."""
    folder = tmp_path_factory.mktemp("published")
    for entry in paper.FILES:
        torch.save(checkpoint(entry.file), folder / entry.file)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        mirror = f"http://127.0.0.1:{server.server_port}"
        with pytest.raises(ModelError, match=r"stylegan2.*SHA256"):
            pull("paper", mirror)
        patch.setattr(paper, "FILES", [replace(entry, sha256=None) for entry in paper.FILES])
        pull("paper", mirror)
        server.shutdown()
    shutil.rmtree(folder)
    yield afs.load("paper", precision="fp32")
    shutil.rmtree(home / "models/packs/paper")


def test_every_array_of_the_authors_is_matched(engine):
    encoder, h, generator = (
        engine.stages.inversion.encoding.encoder,
        engine.stages.styles.h,
        engine.stages.synthesis.generator,
    )
    s, t, a = picture("source", 256), picture("target", 256), latent("a")
    w_s, w_t = encoder(torch.cat([s, t])).chunk(2)
    swapped = torch.from_numpy(np.array(engine.swap(w_s[0].numpy(), w_t[0].numpy()).latent))[None]
    image = generator(a)
    outputs = {
        "e4e_source": w_s,
        "e4e_target": w_t,
        "style_code": h(a),
        "mapping": generator.mapping(a[:, 0]),
        "synthesis": image[SAMPLED],
        "synthesis_corner": image[..., :32, -32:],
        "features_convs5": next(x for n, x in enumerate(generator.layers(a)) if n == 5)[:, ::32],
        "swap_latent": swapped,
        "swap_image": generator(swapped)[SAMPLED],
        "parser_logits": engine.pack.parser()(t)[..., 3::8, 5::8],
        "arcface": engine.pack.arcface()(s),
    }
    assert [name for name, output in outputs.items() if not matches(name, output)] == []
    window = Window(9, 0, 20, 17)
    torch.testing.assert_close(generator(a, window), image[(..., *window.slices(1024))], atol=1e-3, rtol=1e-3)


def test_photos_go_through_the_pack(engine, local, portraits, blank, cli, unchecked_results):
    assert engine.swap(*portraits[:2]).image.size == (600, 640)
    assert engine.swap(blank, engine.sample(1).latent, aligned=True).image.size == (1024, 1024)
    assert len(engine.directions()) == 32
    assert "paper\tpaper\tafs" in cli("models", "list")[1]
    with pytest.raises(SpaceMismatchError):
        engine.edit(local.invert(portraits[0]))


@NEEDS_BF16
def test_bfloat16_stays_within_40_db_of_float32(engine, local, tmp_path):
    swap = calls_for("paper", Inputs(local, tmp_path))["swap, whole frame"]
    assert agreement(swap(engine), swap(afs.load("paper", device="cpu", precision="bf16"))) > LEAST_PSNR


def test_the_papers_recipe_reaches_h_through_arcface(engine):
    recipe = PRESETS["paper"].changed({"lpips": 0})
    people = torch.nn.functional.normalize(torch.randn(2, 512))
    objective = PaperObjective(recipe, engine.pack, torch.cat([latent("a"), latent("b")]), people, None)
    objective.h.eval()  # for a batch of one
    objective(1)["identity"].backward()
    assert objective.h.narrow.weight.grad.abs().max() > 0


class Boom:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_checkpoint_never_runs_code_and_its_faults_are_named(tmp_path, cli):
    file, state = tmp_path / "style_extraction.pth", checkpoint("style_extraction.pth")
    faults = {
        "never runs code": state | {"extra": Boom(tmp_path / "ran")},
        "lacks the tensor fc1s.3.bias": {key: x for key, x in state.items() if key != "fc1s.3.bias"},
        r"fc2s.0.weight is \(2, 2\), and should be \(512, 256\)": state
        | {"fc2s.0.weight": torch.zeros(2, 2)},
    }
    for message, content in faults.items():
        torch.save(content, file)
        with pytest.raises(ModelError, match=message):
            published.highway_state(Checkpoint(file))
    assert not (tmp_path / "ran").exists()
    assert (
        "lacks e4e_ffhq_encode.pt, face_parsing.pth,"
        in cli("models", "import", tmp_path, "--name", "mine")[1]
    )
