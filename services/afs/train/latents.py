"""Latents to learn from: a folder of photos, inverted once and kept in the store, or samples."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from afs.sdk.inputs import message
from afs.storage import Store
from afs.storage.protected import ProtectedPeople
from afs_models.errors import InvalidInputError, RefusedError
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import WIDTH
from afs_models.media.source import PhotoFile
from afs_models.packs.pack import Pack
from afs_models.safeguards.protection import refuse_protected
from afs_models.stages.inversion import Inversion
from afs_models.stages.jobs import InversionJob
from afs_models.training.recognition import identity_network


def generated(pack: Pack, count: int, seed: int = 0) -> Tensor:
    z = torch.randn(count, WIDTH, generator=torch.Generator().manual_seed(seed))
    return pack.prior().sample(z.to(pack.device), 0.8)


class PhotoLatents:
    """A record holds a photo's code, and R of its face for Eq. 9. Its key is the photo's digest."""

    def __init__(self, store: Store, pack: Pack, aligned: bool = False) -> None:
        self.store, self.pack, self.aligned = store, pack, aligned
        recogniser = "arcface" if pack.file("arcface").exists() else "dlib"
        self.prefix = f"latents/v1/{pack.manifest.space}/{recogniser}{'-aligned' if aligned else ''}"

    @cached_property
    def _networks(self) -> tuple[Inversion, nn.Module]:
        return Inversion(self.pack), identity_network(self.pack)

    def invert(self, photos: Sequence[Path], say: Callable[[str], None] = print) -> list[str]:
        """The key of each photo that can be used. The others are reported and skipped."""
        held, protected, keys = set(self.store.keys(self.prefix)), ProtectedPeople(self.store).enrolled(), []
        for photo in photos:
            try:
                file = PhotoFile(message(photo, "photo").image, str(photo))
                key = f"{self.prefix}/{hashlib.sha256(file.data).hexdigest()[:32]}"
                record = safetensors.torch.load(self.store.get(key)) if key in held else self._record(file)
                refuse_protected(record["embedding"].numpy(), protected, file.label)
            except (InvalidInputError, RefusedError) as error:
                say(f"skipped {error}")
                continue
            if key not in held:
                self.store.put(key, safetensors.torch.save(record))
            keys.append(key)
        return keys

    def _record(self, file: PhotoFile) -> dict[str, Tensor]:
        inversion, recogniser = self._networks
        [face] = inversion([InversionJob(file, aligned=self.aligned)])[0].faces
        person = recogniser(to_tensor([face.square.view(file.photo.pixels, 256)], self.pack.device))[0]
        return {
            "code": torch.tensor(face.latent.code),
            "embedding": torch.tensor(face.latent.embedding),
            "person": person.cpu(),
        }

    def load(self, keys: Sequence[str]) -> tuple[Tensor, Tensor]:
        records = [safetensors.torch.load(self.store.get(key)) for key in sorted(set(keys))]
        if len(records) < 2:
            raise InvalidInputError("the folder needs at least two photos with a face")
        codes, people = (
            torch.stack([r[name] for r in records]).to(self.pack.device) for name in ("code", "person")
        )
        return codes, people
