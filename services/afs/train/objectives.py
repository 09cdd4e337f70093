"""Prepares a run's data, shared among the workers and kept in the store, and builds its objective."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import safetensors.torch
import torch
import torch.distributed

from afs.storage import Store
from afs.train.latents import PhotoLatents, generated
from afs.train.needs import vgg_file
from afs.train.run import Run
from afs_models.media.photo import photos_in
from afs_models.networks.compact_encoder import CompactEncoder
from afs_models.networks.face_mesh import FaceMesh
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.packs import downloads
from afs_models.packs.convert.recogniser_file import read_recogniser
from afs_models.packs.convert.tflite_file import face_mesh_state
from afs_models.packs.pack import Pack
from afs_models.packs.state import Network, with_state
from afs_models.training.data.generated import GeneratedFaces
from afs_models.training.data.samples import Columns, Samples, draw_columns
from afs_models.training.losses import Recognisers
from afs_models.training.objectives.compact import CompactObjective
from afs_models.training.objectives.compositor import CompositorObjective
from afs_models.training.objectives.hires import HiResObjective
from afs_models.training.objectives.identity import IdentityObjective
from afs_models.training.objectives.objective import Objective
from afs_models.training.objectives.paper import PaperObjective
from afs_models.training.objectives.preview import PreviewObjective
from afs_models.training.trainer import seed_torch

SAMPLES_PER_SHARD = 200  # in one object of the store


@dataclass
class Preparation:
    """What one worker needs before its first step. Each part is made when a preset asks for it."""

    run: Run
    pack: Pack
    store: Store
    rank: int
    say: Callable[[str], None]

    def objective(self) -> tuple[Objective, int]:
        """Also gives the number of faces in an epoch."""
        recipe, pack = self.run.recipe, self.pack
        if recipe.preset == "paper":
            return self._paper()
        seed_torch(recipe.seed)
        if recipe.preset == "preview":
            return PreviewObjective(pack, self._generator), recipe.samples
        samples = self._samples()
        seed_torch(recipe.seed)  # the same from here on, however much of the data was already there
        return self._on_samples(samples), len(samples)

    def _on_samples(self, samples: Samples) -> Objective:
        pack, faces, recognisers = self.pack, self._faces, self._recognisers()
        match (recipe := self.run.recipe).preset:
            case "identity":
                return IdentityObjective(pack, recognisers, samples)
            case "compositor":
                return CompositorObjective(pack, recognisers, samples, recipe.fine_tune)
            case "compact":
                self.say("reading the samples with the recognisers")
                return CompactObjective(
                    pack, faces, recognisers, samples, recipe.fine_tune, self.run.compiled
                )
        encoder = pack.encoder()
        assert isinstance(encoder, CompactEncoder), "checked before the run began"
        return HiResObjective(pack, faces, recognisers, encoder, samples, recipe.guide, recipe.fine_tune)

    def _paper(self) -> tuple[Objective, int]:
        run, pack, people, lpips = self.run, self.pack, None, None
        if run.photos:
            kept = PhotoLatents(self.store, pack, run.aligned)
            shares = self._from_all(kept.invert(photos_in(run.photos)[self.rank :: run.workers], self.say))
            latents, people = kept.load([key for share in shares for key in share])
        else:
            latents = generated(pack, run.recipe.samples, run.recipe.seed)
        if run.recipe.weights["lpips"]:
            from afs_models.training.perceptual import perceptual_distance  # it brings torchvision

            lpips = self._placed(perceptual_distance(vgg_file(pack.models)))
        seed_torch(run.recipe.seed)
        return PaperObjective(run.recipe, pack, latents, people, lpips), len(latents)

    def _placed(self, network: Network) -> Network:
        return network.to(self.pack.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @cached_property
    def _generator(self) -> MobileStyleGan:
        generator = self.pack.generator()
        assert isinstance(generator, MobileStyleGan), "checked before the run began"
        return generator

    @cached_property
    def _faces(self) -> GeneratedFaces:
        mesher = with_state(FaceMesh, face_mesh_state(downloads.face_mesh(self.pack.models)))
        return GeneratedFaces(self._generator, self.pack.preview(), self._placed(mesher))

    def _recognisers(self) -> Recognisers:
        assert self.run.teacher, "checked before the run began"
        return Recognisers(self._placed(read_recogniser(self.run.teacher)), self.pack.dlib())

    def _samples(self) -> Samples:
        self.say(f"drawing {self.run.recipe.samples} faces")
        if self.pack.device.type == "cpu":
            return Samples(self._stored_samples())
        seed_torch(self.run.recipe.seed, 0, 0, 0)  # a GPU draws them in less time than it takes to read them
        return Samples(draw_columns(self._faces, self.run.recipe.samples))

    def _stored_samples(self) -> Columns:
        recipe, prefix = self.run.recipe, f"{self.run.prefix}/data"
        held, starts = set(self.store.keys(prefix)), range(0, recipe.samples, SAMPLES_PER_SHARD)
        for start in starts[self.rank :: self.run.workers]:
            if f"{prefix}/{start}" not in held:
                seed_torch(recipe.seed, start, 0, 0)
                shard = draw_columns(self._faces, min(SAMPLES_PER_SHARD, recipe.samples - start))
                self.store.put(f"{prefix}/{start}", safetensors.torch.save(shard))
                self.say(f"drew samples {start} to {start + len(shard['w'])} of {recipe.samples}")
        self._from_all(None)
        shards = [safetensors.torch.load(self.store.get(f"{prefix}/{start}")) for start in starts]
        return {name: torch.cat([shard.pop(name) for shard in shards]) for name in list(shards[0])}

    def _from_all(self, value: Any) -> list[Any]:
        """Each worker's value, which also makes them wait for one another."""
        values = [value] * self.run.workers
        if self.run.workers > 1:
            torch.distributed.all_gather_object(values, value)
        return values
