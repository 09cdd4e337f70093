"""Loads the networks of a pack onto a device, each when it is asked for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import torch
from torch import nn

from afs_models.compositing.hands import HandFinder
from afs_models.errors import InvalidInputError
from afs_models.faces.detect import FaceFinder
from afs_models.faces.mesh import MeshFitter
from afs_models.faces.recognise import Recogniser
from afs_models.networks.arcface import ArcFace
from afs_models.networks.compact_encoder import CompactEncoder
from afs_models.networks.dlib_resnet import DlibResNet
from afs_models.networks.face_parser import FaceParser
from afs_models.networks.generator import Generator, Prior
from afs_models.networks.highway import Highway
from afs_models.networks.hires import NarrowHiRes, PublishedHiRes
from afs_models.networks.identity_projection import IdentityProjection
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.networks.psp import E4e, Psp
from afs_models.networks.stylegan2 import StyleGan2
from afs_models.packs import downloads
from afs_models.packs.manifest import RECOGNISER, Manifest
from afs_models.packs.state import Network, load_network
from afs_models.safeguards.nudity import NudityScreen

Precision = Literal["auto", "fp32", "bf16"]


class Pack:
    def __init__(
        self, folder: Path, models: Path, device: str = "auto", precision: Precision = "auto"
    ) -> None:
        self.folder, self.models, self.manifest = folder, models, Manifest.read(folder)
        self.compact = self.manifest.family == "compact"
        if device.startswith("cuda") and not torch.cuda.is_available():
            raise InvalidInputError("torch sees no GPU; use the device cpu or auto")
        best = "cuda" if torch.cuda.is_available() else "cpu"
        self.device = torch.device(best if device == "auto" else device)
        native = self.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        reduced = precision == "bf16" or (precision == "auto" and native and not self.compact)
        self.dtype = torch.bfloat16 if reduced else torch.float32

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def _load(self, build: Callable[[], Network], file: Path, **parts: Path) -> Network:
        network = load_network(build, file, **parts)
        return network.to(device=self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _reduced(self, network: Network) -> Network:
        """For a network that runs under `autocast`, which would convert its kernels on every call."""
        for name, tensor in (*network.named_parameters(), *network.named_buffers()):
            if name.endswith("weight") and tensor.ndim == 4:
                tensor.data = tensor.to(self.dtype)
        return network

    def file(self, name: str) -> Path:
        if name == "generator" and self.compact:
            return downloads.mobile_stylegan(self.models)
        return self.folder / f"{name}.safetensors"

    def encoder(self) -> nn.Module:
        if not self.compact:
            return self._reduced(
                self._load(E4e if self.manifest.family == "paper" else Psp, self.file("encoder"))
            )
        return self._load(CompactEncoder, self.file("encoder"), recogniser=RECOGNISER)

    def style(self) -> nn.Module:
        if self.manifest.style is None:
            raise InvalidInputError("this pack has no style extractor; it swaps by the method hires alone")
        kinds = {"projection": IdentityProjection, "highway": Highway}
        return self._load(kinds[self.manifest.style], self.file("style"))

    def hires(self) -> NarrowHiRes | PublishedHiRes:
        if self.manifest.hires is None:
            raise InvalidInputError("this pack has no HiRes networks; use the method afs, or another pack")
        if self.compact:
            return self._load(partial(NarrowHiRes, self.manifest.hires == "pictures"), self.file("hires"))
        return self._load(PublishedHiRes, self.file("hires"))

    def generator(self) -> Generator:
        return self._reduced(
            self._load(MobileStyleGan if self.compact else StyleGan2, self.file("generator"))
        )

    def prior(self) -> Prior:
        return self._load(Prior, self.file("generator"))

    def parser(self) -> FaceParser | None:
        return self._load(FaceParser, self.file("parser")) if self.manifest.family == "paper" else None

    def arcface(self) -> ArcFace | None:
        return self._load(ArcFace, self.file("arcface")) if self.file("arcface").exists() else None

    def recogniser(self) -> Recogniser:
        return Recogniser(self._load(DlibResNet, RECOGNISER))

    def finder(self) -> FaceFinder:
        return FaceFinder(downloads.face_detector(self.models), downloads.face_mesh(self.models))

    def fitter(self) -> MeshFitter:
        return MeshFitter(downloads.face_mesh(self.models))

    def hands(self) -> HandFinder:
        names = ("palm_detection_lite", "hand_landmark_lite")
        return HandFinder(*(downloads.mediapipe(self.models, name) for name in names))

    def screen(self) -> NudityScreen:
        return NudityScreen(downloads.nudity_screen(self.models))
