"""The inversion stage: locate the faces, choose, screen the photo, recognise and encode."""

from collections.abc import Sequence

import numpy as np

from afs_models import limits
from afs_models.errors import InvalidInputError, NoFaceError, naming
from afs_models.faces.choose import choose
from afs_models.faces.detect import PRESENT, Detected
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Square, box
from afs_models.latent import EMBEDDING, Code, Latent
from afs_models.packs import face_models
from afs_models.packs.pack import Pack
from afs_models.stages.encoding import ENCODER_INPUT_SIDE, Encoding, FaceToEncode
from afs_models.stages.jobs import InversionJob, Inverted, InvertedFace


class Inversion:
    def __init__(self, pack: Pack) -> None:
        self.pack, self.screen, self.finder = pack, face_models.screen(pack.models), pack.finder()
        self.encoding, self.recogniser = Encoding(pack), pack.recogniser()

    def __call__(self, jobs: Sequence[InversionJob]) -> list[Inverted]:
        surveys = [self._survey(job) for job in jobs]
        codes = self.encoding([face for chosen, _ in surveys for face in chosen.values()])
        return [
            Inverted([self._inverted(index, face, next(codes)) for index, face in chosen.items()], unclear)
            for chosen, unclear in surveys
        ]

    def warm_up(self) -> None:
        photo = np.zeros((ENCODER_INPUT_SIDE, ENCODER_INPUT_SIDE, 3), np.uint8)
        mesh = np.random.default_rng(0).random((468, 3), np.float32) * ENCODER_INPUT_SIDE
        next(self.encoding([FaceToEncode(photo, ffhq_square(mesh), mesh, np.ones(EMBEDDING, np.float32))]))

    def _survey(self, job: InversionJob) -> tuple[dict[int, FaceToEncode], list[Square]]:
        """The chosen faces by their rank, and the places of any that cannot be inverted."""
        photo = job.photo.pixels
        with naming(job.photo.label):
            detected = self._locate(job, photo)
            meshes, unclear = detected.meshes, detected.unclear
            if job.lenient:
                unclear = unclear + [ffhq_square(mesh) for mesh in meshes[limits.FACES :]]
                meshes = meshes[: limits.FACES]
            if not meshes and not (job.lenient and unclear):
                raise NoFaceError("no face was found")
            ranks = choose(job.choice, len(meshes), lambda: self.recogniser.embed(photo, meshes))
            chosen = [meshes[rank] for rank in ranks]
            squares = [Square.around(photo) if job.aligned else ffhq_square(mesh) for mesh in chosen]
            self.screen.check(photo, squares)
        embeddings = self.recogniser.embed(photo, chosen) if job.embedding is None else [job.embedding]
        faces = (FaceToEncode(photo, *face) for face in zip(squares, chosen, embeddings, strict=True))
        return dict(zip(ranks, faces, strict=True)), unclear

    def _locate(self, job: InversionJob, photo: Pixels) -> Detected:
        if job.meshes is not None:
            return Detected(list(job.meshes), [])
        if not job.aligned:
            return self.finder.find(photo, every=job.choice is not None)
        if photo.shape[0] != photo.shape[1]:
            raise InvalidInputError("an aligned photo must be square")
        mesh, logit = self.finder.fitter.fit_aligned(photo)
        return Detected([] if self.pack.blueprint.encoder_reads_mesh and logit <= PRESENT else [mesh], [])

    def _inverted(self, index: int, face: FaceToEncode, code: Code) -> InvertedFace:
        latent = Latent(code, self.pack.manifest.space, face.embedding)
        return InvertedFace(index, box(face.mesh, face.photo.shape), face.square, face.mesh, latent)
