import numpy as np
import pytest
import torch

import afs
from afs_models.imaging.tensors import to_tensor
from afs_models.networks.face_mesh import FaceMesh
from afs_models.networks.window import Window
from afs_models.packs import downloads
from afs_models.packs.state import with_state
from afs_models.packs.tflite_file import face_mesh_state
from tests.support.conformance import SAMPLED, matches
from tests.support.pictures import pixels


def test_the_generator_matches_openvino_whole_and_in_windows(local):
    generator = local.stages.synthesis.generator
    w = generator.sample(
        torch.from_numpy(np.random.RandomState(0).standard_normal((1, 512))).float().to(local.pack.device), 1
    )
    image = generator(w)
    assert matches("mobile_mapping", w[:, 0]) and matches("mobile_synthesis", image[SAMPLED])
    for window in (Window(8, 6, 30, 26), Window(0, 31, 1, 32)):
        torch.testing.assert_close(
            generator(w, window), image[(..., *window.slices(1024))], atol=1e-4, rtol=0
        )


def test_the_mesh_in_torch_matches_litert(local, faces):
    view = np.asarray(faces[0].resize((192, 192)))
    network = with_state(FaceMesh, face_mesh_state(downloads.face_mesh(local.pack.models)))
    expected = local.stages.synthesis.fitter.model(view / 255)[0].ravel()
    np.testing.assert_allclose(network(to_tensor([view])).ravel() * 192, expected, atol=0.01)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_stays_within_40_db_of_the_cpu(portraits):
    cpu, gpu = (pixels(afs.load(device=device).swap(*portraits[:2]).image) for device in ("cpu", "cuda"))
    assert np.square(cpu - gpu).mean() < 255**2 / 1e4
