"""Loads the networks of a pack onto a device, each when it is asked for.

A bare network can be trained through. One that comes inside a renderer, compositor or the like is prepacked.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import torch
from torch import nn

from afs_models.compositing.composite import FrameCompositor, MeshCompositor
from afs_models.compositing.compositor import Compositor
from afs_models.errors import InvalidInputError
from afs_models.faces.find import FaceFinder
from afs_models.faces.mesh import MeshFitter
from afs_models.faces.recognise import Recogniser
from afs_models.methods import Method
from afs_models.networks.arcface import ArcFace
from afs_models.networks.compact_encoder import CompactEncoder, Heads
from afs_models.networks.dlib_resnet import DlibResNet
from afs_models.networks.face_parser import FaceParser
from afs_models.networks.generator import Generator, Prior
from afs_models.networks.harmoniser import Harmoniser
from afs_models.networks.highway import Highway
from afs_models.networks.hires import NarrowHiRes, PublishedHiRes
from afs_models.networks.identity_network import IdentityNetwork
from afs_models.networks.identity_projection import IdentityProjection
from afs_models.networks.prepacking import prepacked
from afs_models.networks.preview import Preview
from afs_models.packs import face_models
from afs_models.packs.families import BLUEPRINTS
from afs_models.packs.manifest import RECOGNISER, SHARED_NETWORKS, SHIPPED, Manifest
from afs_models.packs.state import Network, load_network
from afs_models.rendering.generated import GeneratorRenderer
from afs_models.rendering.renderer import Renderer
from afs_models.safeguards.nudity import NudityScreen

Precision = Literal["auto", "fp32", "bf16"]


class Pack:
    def __init__(
        self, folder: Path, models: Path, device: str = "auto", precision: Precision = "auto"
    ) -> None:
        self.folder, self.models, self.manifest = folder, models, Manifest.read(folder)
        self.blueprint = BLUEPRINTS[self.manifest.family, self.manifest.encoder_version]
        if device.startswith("cuda") and not torch.cuda.is_available():
            raise InvalidInputError("torch sees no GPU; use the device cpu or auto")
        best = "cuda" if torch.cuda.is_available() else "cpu"
        self.device = torch.device(best if device == "auto" else device)
        native = self.device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        reduced = precision == "bf16" or (precision == "auto" and native)
        self.dtype = torch.bfloat16 if reduced else torch.float32

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    def _load(self, build: Callable[[], Network], files: Path | Mapping[str, Path]) -> Network:
        network = load_network(build, files)
        return network.to(device=self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def _reduced(self, network: Network) -> Network:
        """For a network that runs under `autocast`, which would convert its kernels on every call."""
        for name, tensor in (*network.named_parameters(), *network.named_buffers()):
            if name.endswith("weight") and tensor.ndim == 4:
                tensor.data = tensor.to(self.dtype)
        return network

    def file(self, name: str) -> Path:
        if download := self.blueprint.downloaded.get(name):
            return download(self.models)
        own = self.folder / f"{name}.safetensors"
        return SHIPPED / own.name if name in SHARED_NETWORKS and not own.exists() else own

    def encoder(self) -> nn.Module:
        files = {prefix: self.file(name) for prefix, name in self.blueprint.encoder_files.items()}
        encoder = self._load(self.blueprint.encoder, files)
        if isinstance(encoder, Heads):
            encoder = CompactEncoder(self.identity, encoder)
        return encoder if self.blueprint.exact_encoder else self._reduced(encoder)

    def style(self) -> nn.Module:
        if self.manifest.style is None:
            raise InvalidInputError("this pack has no style extractor; it swaps by the method hires alone")
        kinds = {"projection": IdentityProjection, "highway": Highway}
        return self._load(kinds[self.manifest.style], self.file("style"))

    def hires(self) -> NarrowHiRes | PublishedHiRes:
        if self.manifest.hires is None:
            raise InvalidInputError("this pack has no HiRes networks; use the method afs, or another pack")
        return self._load(partial(self.blueprint.hires, self.manifest.hires), self.file("hires"))

    def generator(self) -> Generator:
        return self._reduced(self._load(self.blueprint.generator, self.file("generator")))

    def renderer(self, method: Method, generator: Generator, fitter: MeshFitter) -> Renderer:
        if method == "hires":
            return self.blueprint.hires_renderer(self.hires(), generator, fitter, self.autocast)
        preview = prepacked(self._reduced(self.preview())) if self.blueprint.has_preview else None
        return GeneratorRenderer(generator, preview, fitter, self.autocast)

    def compositor(self) -> Compositor:
        harmoniser = prepacked(self.harmoniser())
        if self.blueprint.compositor == "mesh":
            return MeshCompositor(harmoniser, self.device)
        parser = prepacked(self.parser()) if self.blueprint.compositor == "parsed frame" else None
        return FrameCompositor(harmoniser, parser, self.device)

    def harmoniser(self) -> Harmoniser:
        return self._load(Harmoniser, self.file("compositor")).to(self.dtype)

    def preview(self) -> Preview:
        return self._load(Preview, self.file("preview"))

    @cached_property
    def identity(self) -> IdentityNetwork:
        """One copy serves the encoder and the check of a disguise."""
        return prepacked(self.identity_network())

    def identity_network(self) -> IdentityNetwork:
        return self._load(IdentityNetwork, self.file("identity"))

    def prior(self) -> Prior:
        return self._load(Prior, self.file("generator"))

    def parser(self) -> FaceParser:
        return self._load(FaceParser, self.file("parser"))

    def arcface(self) -> ArcFace | None:
        return self._load(ArcFace, self.file("arcface")) if self.file("arcface").exists() else None

    def dlib(self) -> DlibResNet:
        return self._load(DlibResNet, RECOGNISER)

    @cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(prepacked(self.dlib()))

    def screen(self) -> NudityScreen:
        return face_models.screen(self.models, self.device, self.dtype)

    def finder(self) -> FaceFinder:
        return face_models.finder(self.models)

    def fitter(self) -> MeshFitter:
        return face_models.fitter(self.models)
