import numpy as np
import torch

from afs_models.geometry.tensors import to_tensor
from afs_models.networks.face_mesh import FaceMesh
from afs_models.networks.window import Window
from afs_models.packs import downloads
from afs_models.packs.convert.tflite_file import face_mesh_state
from afs_models.packs.state import with_state
from tests.support.conformance import SAMPLED, matches


def test_the_generator_matches_openvino_whole_and_in_windows(exact):
    generator = exact.stages.synthesis.generator
    w = generator.sample(torch.from_numpy(np.random.RandomState(0).standard_normal((1, 512))).float(), 1)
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


def test_tiles_make_the_same_picture_as_whole_maps(exact):
    generator = exact.stages.synthesis.generator
    w = generator.sample(torch.ones(1, 512), 0.7)
    *_, whole = generator.layers(w)
    torch.testing.assert_close(generator(w), whole, atol=1e-4, rtol=0)
