"""Faces whose landmarks are known -> codes in W+."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import torch

from afs_models.geometry.crops import ENCODER_INPUT_SIDE
from afs_models.geometry.square import Pixels, Points, Square
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import Code, Embedding
from afs_models.networks.prepacking import prepacked
from afs_models.packs.pack import Pack

FACES_PER_BATCH = 8  # which bounds the encoder's memory


@dataclass(frozen=True, repr=False)
class FaceToEncode:
    photo: Pixels
    square: Square  # the aligned frame
    mesh: Points
    embedding: Embedding


class Encoding:
    def __init__(self, pack: Pack) -> None:
        self.pack, self.encoder = pack, prepacked(pack.encoder())

    def __call__(self, faces: Sequence[FaceToEncode]) -> Iterator[Code]:
        for start in range(0, len(faces), FACES_PER_BATCH):
            yield from self._batch(faces[start : start + FACES_PER_BATCH])

    @torch.inference_mode()
    def _batch(self, faces: Sequence[FaceToEncode]) -> list[Code]:
        frames = to_tensor([f.square.view(f.photo, ENCODER_INPUT_SIDE) for f in faces], self.pack.device)
        meshes = frames.new_tensor(np.array([f.square.from_photo(f.mesh) for f in faces]))
        embeddings = frames.new_tensor(np.array([f.embedding for f in faces]))
        with nullcontext() if self.pack.blueprint.exact_encoder else self.pack.autocast():
            return list(self.encoder(frames, meshes, embeddings).float().cpu().numpy())
