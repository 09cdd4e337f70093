"""The networks that measure: the paper's where the user has them, and named stand-ins elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from afs_models.compositing.region import SMALL_FRAME_SIDE
from afs_models.errors import InvalidInputError, NoFaceError
from afs_models.evaluation import pose
from afs_models.evaluation.fid import STAND_IN, Fid
from afs_models.faces.find import FaceFinder
from afs_models.geometry.crops import arcface_chips
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points, Square
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import Embedding
from afs_models.networks.arcface import ArcFace
from afs_models.packs.convert.checkpoint import Checkpoint
from afs_models.packs.convert.published import arcface_state
from afs_models.packs.convert.recogniser_file import read_recogniser
from afs_models.packs.pack import Pack
from afs_models.packs.state import with_state
from afs_models.training.recognition import identity_network

Recognise = Callable[[Tensor, Tensor], Tensor]  # frames and their meshes -> unit embeddings


class NetworkFiles(NamedTuple):
    recogniser: Path | None = None
    arcface: Path | None = None
    hopenet: Path | None = None
    inception: Path | None = None


class Source(NamedTuple):
    """The network behind a measure."""

    network: str
    is_the_papers: bool = False


def _recogniser(pack: Pack, files: NetworkFiles) -> tuple[Recognise, Source]:
    if files.recogniser and files.arcface:
        raise InvalidInputError("one recogniser judges; leave out --recogniser or --arcface")
    if files.recogniser:
        chain = read_recogniser(files.recogniser)
        return lambda frames, meshes: chain(arcface_chips(frames, meshes)), Source(files.recogniser.name)
    arcface = files.arcface and with_state(ArcFace, arcface_state(Checkpoint(files.arcface)))
    network = arcface or identity_network(pack).cpu()
    dlib = Source("dlib's ResNet, which the compact pack was trained against")
    return lambda frames, _: network(frames), Source("ArcFace", True) if isinstance(
        network, ArcFace
    ) else dlib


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
    recogniser: Recognise
    hopenet: nn.Module | None
    fid: Fid
    names: dict[str, Source]

    @classmethod
    def choose(cls, pack: Pack, files: NetworkFiles) -> "Instruments":
        recogniser, identity = _recogniser(pack, files)
        mesh = Source("MediaPipe's face mesh")
        names = {
            "identity": identity,
            "expression": mesh,
            "pose": Source("Hopenet", is_the_papers=True) if files.hopenet else mesh,
            "fid": Source("Inception v3", is_the_papers=True) if files.inception else Source(STAND_IN),
        }
        hopenet = pose.Hopenet(files.hopenet) if files.hopenet else None
        return cls(pack.finder(), recogniser, hopenet, Fid(files.inception, pack.models), names)

    def locate(self, photo: Pixels) -> Square:
        if not (meshes := self.finder.find(photo).meshes):
            raise NoFaceError("no face was found")
        return ffhq_square(meshes[0])

    def observe(self, photo: Pixels, square: Square) -> Observation:
        frame = square.view(photo, SMALL_FRAME_SIDE)
        mesh, tensor = self.finder.fitter.fit_aligned(frame)[0], to_tensor([frame])
        angles = self.hopenet(tensor)[0].numpy() if self.hopenet else pose.from_mesh(mesh)
        [person] = self.recogniser(tensor, torch.from_numpy(mesh)[None]).numpy()
        return Observation(square, frame, mesh, person, angles)
