"""Loads the third-party models that find faces and screen photos. Every pack uses the same ones."""

from pathlib import Path

import torch

from afs_models.faces.detect import FaceDetector
from afs_models.faces.find import FaceFinder
from afs_models.faces.mesh import MeshFitter
from afs_models.networks.prepacking import prepacked
from afs_models.networks.yunet import YuNet
from afs_models.packs import downloads
from afs_models.packs.convert.nudenet_file import read_nudenet
from afs_models.packs.state import load_network
from afs_models.safeguards.nudity import NudityScreen


def fitter(models: Path) -> MeshFitter:
    return MeshFitter(downloads.face_mesh(models))


def finder(models: Path) -> FaceFinder:
    """On the CPU, as it makes many small calls and reads each answer."""
    network = load_network(YuNet, downloads.face_detector(models))
    network.to(memory_format=torch.channels_last)
    return FaceFinder(FaceDetector(prepacked(network)), fitter(models))


def screen(models: Path, device: torch.device, dtype: torch.dtype) -> NudityScreen:
    network = read_nudenet(downloads.nudity_screen(models))
    network.to(device, dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return NudityScreen(prepacked(network), device, dtype)
