"""The inversion stage: find the faces, choose, screen the photo, recognise and encode."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from afs_models import limits
from afs_models.cores import side_by_side
from afs_models.errors import FaceCoveredError, InvalidInputError, naming
from afs_models.faces.choose import choose
from afs_models.faces.fits import FittedFace
from afs_models.faces.neighbours import neighbours
from afs_models.faces.pose import pose_of
from afs_models.faces.ranking import ranked
from afs_models.geometry.crops import ENCODER_INPUT_SIDE
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, Square, box
from afs_models.latent import EMBEDDING, Code, Latent
from afs_models.packs.pack import Pack
from afs_models.stages.encoding import Encoding, FaceToEncode
from afs_models.stages.jobs import DetectedFace, InversionJob, Inverted, InvertedFace


class Inversion:
    def __init__(self, pack: Pack) -> None:
        self.pack, self.screen, self.finder = pack, pack.screen(), pack.finder()
        self.encoding, self.recogniser = Encoding(pack), pack.recogniser

    def __call__(self, jobs: Sequence[InversionJob]) -> list[Inverted]:
        surveys = side_by_side(self._survey, jobs)
        codes = self.encoding([face for _, chosen in surveys for face in chosen.values()])
        results = []
        for job, (found, chosen) in zip(jobs, surveys, strict=True):
            faces = [self._inverted(rank, face, next(codes), found) for rank, face in chosen.items()]
            detected = [_detected(rank, face, job.photo.pixels) for rank, face in enumerate(found)]
            results.append(Inverted(faces, detected))
        return results

    def warm_up(self) -> None:
        photo = np.zeros((ENCODER_INPUT_SIDE, ENCODER_INPUT_SIDE, 3), np.uint8)
        mesh = np.random.default_rng(0).random((468, 3), np.float32) * ENCODER_INPUT_SIDE
        self.finder.detector.glance(photo)
        next(self.encoding([FaceToEncode(photo, ffhq_square(mesh), mesh, np.ones(EMBEDDING, np.float32))]))

    def _survey(self, job: InversionJob) -> tuple[list[FittedFace], dict[int, FaceToEncode]]:
        """Every face that is found, and the chosen ones by their rank."""
        photo = job.photo.pixels
        with naming(job.photo.label):
            found = self._find(job, photo)
            ranks = self._choose(job, photo, found)
            self.screen.check(photo, [face.detection for face in found])
        meshes = [found[rank].mesh for rank in ranks]
        squares = [Square.around(photo) if job.aligned else ffhq_square(mesh) for mesh in meshes]
        embeddings = self.recogniser.embed(photo, meshes) if job.embedding is None else [job.embedding]
        faces = (FaceToEncode(photo, *face) for face in zip(squares, meshes, embeddings, strict=True))
        return found, dict(zip(ranks, faces, strict=True))

    def _find(self, job: InversionJob, photo: Pixels) -> list[FittedFace]:
        if job.meshes is not None:
            return [FittedFace.trusted(mesh) for mesh in job.meshes]
        if not job.aligned:
            every = job.choice is not None or job.survey is not None
            return ranked(self.finder.find(photo, every, job.threshold).faces)
        if photo.shape[0] != photo.shape[1]:
            raise InvalidInputError("an aligned photo must be square")
        own, *others = self.finder.find_aligned(photo).faces
        # A render whose identity is given is no photo to doubt, and e4e takes any crop as it is.
        doubted = self.pack.blueprint.encoder_reads_mesh and job.embedding is None
        return [own if doubted else replace(own, problem=None), *others]

    def _choose(self, job: InversionJob, photo: Pixels, found: list[FittedFace]) -> list[int]:
        if job.survey == "detect":
            return []
        if job.survey == "invert":
            return [rank for rank, face in enumerate(found) if not face.problem][: limits.FACES]
        return choose(job.choice, found[:1] if job.aligned else found, partial(self.recogniser.embed, photo))

    def _inverted(self, rank: int, face: FaceToEncode, code: Code, found: list[FittedFace]) -> InvertedFace:
        latent, place = (
            Latent(code, self.pack.manifest.space, face.embedding),
            box(face.mesh, face.photo.shape),
        )
        return InvertedFace(rank, place, face.square, face.mesh, latent, neighbours(found[rank], found))


def _detected(rank: int, face: FittedFace, photo: Pixels) -> DetectedFace:
    pose = pose_of(face.mesh) if face.problem in (None, FaceCoveredError) else None
    return DetectedFace(rank, box(face.detection.corners, photo.shape), face.detection, face.problem, pose)
