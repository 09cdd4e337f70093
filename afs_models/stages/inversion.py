"""Photos -> the faces in them, screened and inverted into W+."""

from collections.abc import Sequence

import numpy as np
import torch

from afs_models import limits
from afs_models.errors import InvalidInputError, NoFaceError, naming
from afs_models.faces.detect import PRESENT, Sighting
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Points, Square, box
from afs_models.geometry.tensors import to_tensor
from afs_models.latent import Code, Embedding, Latent
from afs_models.networks.compact_encoder import SIZE
from afs_models.packs.pack import Pack
from afs_models.safeguards.protection import LOOKS_LIKE
from afs_models.stages.jobs import Found, InversionJob, Inverted

BATCH = 8  # faces through the encoder at once, which bounds its memory


class Inversion:
    def __init__(self, pack: Pack) -> None:
        self.pack, self.screen, self.finder = pack, pack.screen(), pack.finder()
        self.encoder, self.recogniser = pack.encoder(), pack.recogniser()

    def __call__(self, jobs: Sequence[InversionJob]) -> list[Inverted]:
        surveys = [self._survey(job) for job in jobs]
        faces = [
            (job.file.photo.pixels, self._square(job, mesh), mesh)
            for job, (chosen, _) in zip(jobs, surveys, strict=True)
            for _, mesh, _ in chosen
        ]
        codes = (code for n in range(0, len(faces), BATCH) for code in self._encode(faces[n : n + BATCH]))
        results = []
        for job, (chosen, unclear) in zip(jobs, surveys, strict=True):
            found = []
            for index, mesh, embedding in chosen:
                latent = Latent(next(codes), self.pack.manifest.space, embedding)
                place = box(mesh, job.file.photo.pixels.shape)
                found.append(Found(index, place, self._square(job, mesh), mesh, latent))
            results.append(Inverted(found, unclear))
        return results

    def warm_up(self) -> None:
        mesh = np.random.default_rng(0).random((468, 3), np.float32) * SIZE
        self._encode([(np.zeros((SIZE, SIZE, 3), np.uint8), ffhq_square(mesh), mesh)])

    @staticmethod
    def _square(job: InversionJob, mesh: Points) -> Square:
        return Square.around(job.file.photo.pixels) if job.aligned else ffhq_square(mesh)

    @torch.inference_mode()
    def _encode(self, faces: Sequence[tuple[Pixels, Square, Points]]) -> list[Code]:
        frames = to_tensor([square.view(photo, SIZE) for photo, square, _ in faces], self.pack.device)
        meshes = frames.new_tensor(np.array([square.from_photo(mesh) for _, square, mesh in faces]))
        with self.pack.autocast():
            return list(self.encoder(frames, meshes).float().cpu().numpy())

    def _survey(self, job: InversionJob) -> tuple[list[tuple[int, Points, Embedding]], list[Square]]:
        """The chosen faces, and the places of any that cannot be inverted."""
        photo = job.file.photo.pixels
        with naming(job.file.label):
            every = job.choice is not None
            seen = self._as_aligned(photo) if job.aligned else self.finder.find(photo, every)
            meshes, unclear = seen.meshes, seen.unclear
            if job.lenient:
                unclear = unclear + [ffhq_square(mesh) for mesh in meshes[limits.FACES :]]
                meshes = meshes[: limits.FACES]
            if not meshes and not (job.lenient and unclear):
                raise NoFaceError("no face was found")
            chosen = self._choose(photo, meshes, job.choice)
            self.screen.check(photo, [self._square(job, meshes[index]) for index in chosen])
        embeddings = self.recogniser.embed(photo, [meshes[index] for index in chosen])
        return [(i, meshes[i], e) for i, e in zip(chosen, embeddings, strict=True)], unclear

    def _as_aligned(self, photo: Pixels) -> Sighting:
        if photo.shape[0] != photo.shape[1]:
            raise InvalidInputError("an aligned photo must be square")
        mesh, odds = self.finder.fitter.fit_aligned(photo)
        needs_mesh = self.pack.compact  # e4e takes any crop as it is
        return Sighting([] if needs_mesh and odds <= PRESENT else [mesh], [])

    def _choose(self, photo: Pixels, meshes: list[Points], choice: object) -> list[int]:
        if choice is None:
            return [0]
        if isinstance(choice, int):
            if not 0 <= choice < len(meshes):
                raise NoFaceError(f"there is no face {choice}; its faces are 0 to {len(meshes) - 1}")
            return [choice]
        limits.at_most(len(meshes), limits.FACES, "faces")
        if isinstance(choice, np.ndarray):
            distances = np.linalg.norm(self.recogniser.embed(photo, meshes) - choice, axis=1)
            if distances.min() > LOOKS_LIKE:
                raise NoFaceError("no face looks like the reference")
            return [int(distances.argmin())]
        return list(range(len(meshes)))
