"""Builds the recogniser that AFS ships: dlib's, in half precision, with a mean to centre on."""

from pathlib import Path

import numpy as np
import torch

from afs_models.errors import ModelError
from afs_models.faces.mesh import MeshFitter
from afs_models.faces.recognise import Recogniser
from afs_models.geometry.tensors import to_pixels
from afs_models.latent import WIDTH
from afs_models.networks.dlib_resnet import DlibResNet
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.packs import downloads
from afs_models.packs.cache import sha256
from afs_models.packs.convert.dlib_file import dlib_resnet_state
from afs_models.packs.state import load_network, save_state, with_state

DLIB_SHA256 = "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"
FACES = 128


def build_recogniser(dlib_file: Path, output: Path, models: Path) -> None:
    if sha256(dlib_file) != DLIB_SHA256:
        raise ModelError(f"{dlib_file} is not dlib_face_recognition_resnet_model_v1.dat, unpacked")
    network = with_state(DlibResNet, dlib_resnet_state(dlib_file.read_bytes()))
    generator = load_network(MobileStyleGan, downloads.mobile_stylegan(models))
    fitter, recogniser, embeddings = MeshFitter(downloads.face_mesh(models)), Recogniser(network), []
    for z in torch.randn(FACES, 1, WIDTH, generator=torch.Generator().manual_seed(0)):
        [frame] = to_pixels(generator(generator.sample(z, 1)))
        embeddings += recogniser.embed(frame, [fitter.fit_aligned(frame)[0]])
    network.centre = torch.from_numpy(np.mean(embeddings, 0))
    save_state(network.half().state_dict(), output)
