"""Loads the third-party models that find faces and screen photos. Every pack uses the same ones."""

from pathlib import Path

from afs_models.faces.detect import FaceFinder
from afs_models.faces.mesh import MeshFitter
from afs_models.packs import downloads
from afs_models.safeguards.nudity import NudityScreen


def fitter(models: Path) -> MeshFitter:
    return MeshFitter(downloads.face_mesh(models))


def finder(models: Path) -> FaceFinder:
    return FaceFinder(downloads.face_detector(models), downloads.face_mesh(models))


def screen(models: Path) -> NudityScreen:
    return NudityScreen(downloads.nudity_screen(models))
