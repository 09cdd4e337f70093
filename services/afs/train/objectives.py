"""Prepares a run's data, shared among the workers and kept in the store, and builds its objective."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import torch.distributed
from huggingface_hub import hf_hub_download

from afs.storage import Store
from afs.train.latents import PhotoLatents, generated
from afs.train.run import Run
from afs_models.media.photo import photos_in
from afs_models.networks.compact_encoder import CompactEncoder
from afs_models.networks.face_mesh import FaceMesh
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.packs import downloads
from afs_models.packs.convert.tflite_file import face_mesh_state
from afs_models.packs.pack import Pack
from afs_models.packs.state import with_state
from afs_models.training import perceptual
from afs_models.training.critic import Critic
from afs_models.training.hires import HiResObjective
from afs_models.training.joint import JointObjective
from afs_models.training.objective import Objective
from afs_models.training.paper import PaperObjective
from afs_models.training.preview import Preview, distil
from afs_models.training.samples import Samples, draw_samples
from afs_models.training.trainer import seed_torch

SHARD = 200  # samples in one object of the store


def vgg_file(models: Path) -> Path:
    return Path(hf_hub_download(perceptual.VGG, "model.safetensors", cache_dir=models / "hub"))


def _from_all(value: Any, workers: int) -> list[Any]:
    """Each worker's value, which also makes them wait for one another."""
    values = [value] * workers
    if workers > 1:
        torch.distributed.all_gather_object(values, value)
    return values


def paper_objective(
    run: Run, pack: Pack, store: Store, rank: int, say: Callable[[str], None]
) -> tuple[Objective, int]:
    people = None
    if run.photos:
        kept = PhotoLatents(store, pack, run.aligned)
        shares = _from_all(kept.invert(photos_in(run.photos)[rank :: run.workers], say), run.workers)
        latents, people = kept.load([key for share in shares for key in share])
    else:
        latents = generated(pack, run.recipe.samples, run.recipe.seed)
    lpips = (
        perceptual.perceptual_distance(vgg_file(pack.models)).to(pack.device)
        if run.recipe.weights["lpips"]
        else None
    )
    seed_torch(run.recipe.seed)
    return PaperObjective(run.recipe, pack, latents, people, lpips), len(latents)


def _generated_faces(
    run: Run, pack: Pack, store: Store, rank: int, say: Callable[[str], None], encoder: CompactEncoder
) -> tuple[MobileStyleGan, Preview, Critic, Samples]:
    recipe, generator, prefix = run.recipe, pack.generator(), f"{run.prefix}/data"
    assert isinstance(generator, MobileStyleGan)
    held = set(store.keys(prefix))
    if rank == 0 and f"{prefix}/preview" not in held:
        say("fitting the preview")
        seed_torch(recipe.seed)
        state = distil(generator, max(recipe.preview_steps // 10, 2), recipe.preview_steps).state_dict()
        store.put(f"{prefix}/preview", safetensors.torch.save({k: x.contiguous() for k, x in state.items()}))
    _from_all(None, run.workers)
    preview = with_state(Preview, safetensors.torch.load(store.get(f"{prefix}/preview"))).to(pack.device)

    starts, fitter = range(0, recipe.samples, SHARD), pack.fitter()
    for start in starts[rank :: run.workers]:
        if f"{prefix}/{start}" not in held:
            seed_torch(recipe.seed, start, 0, 0)
            shard = draw_samples(min(SHARD, recipe.samples - start), generator, preview, fitter, encoder)
            store.put(f"{prefix}/{start}", safetensors.torch.save(shard))
            say(f"drew samples {start} to {start + len(shard['w'])} of {recipe.samples}")
    _from_all(None, run.workers)
    shards = [safetensors.torch.load(store.get(f"{prefix}/{start}")) for start in starts]
    samples = {
        name: torch.cat([shard.pop(name) for shard in shards]).to(pack.device) for name in list(shards[0])
    }
    mesher = with_state(FaceMesh, face_mesh_state(downloads.face_mesh(pack.models))).to(pack.device)
    seed_torch(recipe.seed)  # the same from here on, however much of the data was already there
    return generator, preview, Critic(encoder.recogniser, mesher, samples["embedding"]), samples


def joint_objective(
    run: Run, pack: Pack, store: Store, rank: int, say: Callable[[str], None]
) -> tuple[Objective, int]:
    seed_torch(run.recipe.seed)
    encoder = CompactEncoder().to(pack.device)
    encoder.recogniser = pack.recogniser().network
    data = _generated_faces(run, pack, store, rank, say, encoder)
    return JointObjective(encoder, *data, run.recipe.weights), len(data[-1]["w"])


def hires_objective(
    run: Run, pack: Pack, store: Store, rank: int, say: Callable[[str], None]
) -> tuple[Objective, int]:
    encoder = pack.encoder()
    assert isinstance(encoder, CompactEncoder)
    data = _generated_faces(run, pack, store, rank, say, encoder)
    return HiResObjective(run.recipe, pack, encoder, *data), len(data[-1]["w"])


OBJECTIVES = {"paper": paper_objective, "joint": joint_objective, "hires": hires_objective}
