import copy

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from afs_models.errors import ModelError
from afs_models.networks.prepacking import prepacked
from afs_models.networks.yolo import CLASSES
from afs_models.packs import downloads
from afs_models.packs.convert.nudenet_file import read_nudenet
from tests.support.pictures import scene


@given(
    st.integers(1, 3),
    st.integers(1, 2),
    st.sampled_from([1, 8]),
    st.lists(st.integers(3, 40), min_size=2, max_size=2),
)
def test_a_prepacked_network_answers_as_before_for_any_size(kernel, stride, groups, sides):
    torch.manual_seed(0)
    plain = nn.Sequential(nn.Conv2d(8, 16, kernel, stride, 1, groups=groups), nn.BatchNorm2d(16))
    plain(torch.randn(4, 8, 9, 9))  # which gives the norm something to fold
    packed = prepacked(copy.deepcopy(plain.eval()))
    for batch, side in enumerate(sides, 1):
        x = torch.randn(batch, 8, side, side + 1)
        torch.testing.assert_close(packed(x), plain(x), atol=1e-4, rtol=0)


def test_the_nudity_screen_in_torch_matches_its_own_file_in_opencv(exact, local, faces):
    reference = cv2.dnn.readNetFromONNX(str(downloads.nudity_screen(exact.pack.models)))
    view = np.array(scene((320, 320), (faces[0], 220, 0, 0), (faces[1], 60, 240, 200)))
    reference.setInput(cv2.dnn.blobFromImage(view, 1 / 255))
    expected = reference.forward()[0, 4:].max(1)
    for engine, tolerance in ((exact, 1e-4), (local, 0.04)):
        scores = [engine.stages.inversion.screen.score(view, [], [n]) for n in range(CLASSES)]
        np.testing.assert_allclose(scores, expected, atol=tolerance)


@pytest.mark.parametrize("length", [0, 100, 6_000_000])
def test_a_damaged_screen_is_named(exact, tmp_path, length):
    (tmp_path / "file").write_bytes(downloads.nudity_screen(exact.pack.models).read_bytes()[:length])
    with pytest.raises(ModelError, match="nudity screen cannot load"):
        read_nudenet(tmp_path / "file")
