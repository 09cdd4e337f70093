"""The networks that measure: the paper's where the user has them, and named stand-ins elsewhere."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from torch import nn

from afs_models.errors import NoFaceError
from afs_models.evaluation import pose
from afs_models.evaluation.fid import STAND_IN, Fid
from afs_models.faces.find import FaceFinder
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points, Square
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import Embedding
from afs_models.networks.arcface import ArcFace
from afs_models.packs.convert.checkpoint import Checkpoint
from afs_models.packs.convert.published import arcface_state
from afs_models.packs.pack import Pack
from afs_models.packs.state import with_state
from afs_models.training.identity import identity_network

SIZE = 256


@dataclass(frozen=True)
class Observation:
    square: Square
    frame: Pixels
    mesh: Points  # in the frame's pixels
    identity: Embedding
    pose: NDArray[np.floating]


@dataclass(frozen=True)
class Instruments:
    finder: FaceFinder
    recogniser: nn.Module
    hopenet: nn.Module | None
    fid: Fid
    names: dict[str, tuple[str, bool]]  # each measure's network, and whether it is the paper's

    @classmethod
    def choose(
        cls, pack: Pack, arcface: Path | None, hopenet: Path | None, inception: Path | None
    ) -> "Instruments":
        recogniser = (
            with_state(ArcFace, arcface_state(Checkpoint(arcface)))
            if arcface
            else identity_network(pack).cpu()
        )
        dlib = "dlib's ResNet, which the compact pack was trained against"
        names = {
            "identity": ("ArcFace", True) if isinstance(recogniser, ArcFace) else (dlib, False),
            "expression": ("MediaPipe's face mesh", False),
            "pose": ("Hopenet", True) if hopenet else ("MediaPipe's face mesh", False),
            "fid": ("Inception v3", True) if inception else (STAND_IN, False),
        }
        return cls(
            pack.finder(),
            recogniser,
            pose.Hopenet(hopenet) if hopenet else None,
            Fid(inception, pack.models),
            names,
        )

    def locate(self, photo: Pixels) -> Square:
        if not (meshes := self.finder.find(photo).meshes):
            raise NoFaceError("no face was found")
        return ffhq_square(meshes[0])

    def observe(self, photo: Pixels, square: Square) -> Observation:
        frame = square.view(photo, SIZE)
        mesh, tensor = self.finder.fitter.fit_aligned(frame)[0], to_tensor([frame])
        angles = self.hopenet(tensor)[0].numpy() if self.hopenet else pose.from_mesh(mesh)
        return Observation(square, frame, mesh, self.recogniser(tensor)[0].numpy(), angles)
