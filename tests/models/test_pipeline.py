"""The pipeline as a caller inside the process sees it: on arrays, and with someone protected."""

import asyncio

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from afs_models.errors import ProtectedPersonError
from afs_models.faces.find import FaceFinder
from afs_models.faces.matching import distances
from afs_models.latent import Latent
from afs_models.media.source import PhotoArray
from afs_models.operations.admission import LatentInput, PhotoInput
from afs_models.operations.anonymize import Policy, anonymize
from afs_models.operations.disguises import Alias
from afs_models.operations.options import Options
from afs_models.operations.pipeline import Pipeline
from afs_models.operations.strangers import costs
from afs_models.safeguards.protection import ClearedCodes
from afs_models.stages.jobs import InversionJob
from tests.support.hard_faces import mesh_of

NOBODY = np.empty((0, 128), np.float32)


def test_a_caller_can_supply_the_frame_and_its_landmarks(local, portraits, monkeypatch):
    image, source = Image.open(portraits[1]), local.invert(portraits[0])
    wanted, mesh = local.swap(source, image, matte=True), mesh_of(local, image)
    monkeypatch.delattr(FaceFinder, "find")
    target = PhotoInput(PhotoArray(np.asarray(image), "frame 1"), meshes=[mesh])
    pipeline = Pipeline(local.stages, source.space, NOBODY)
    swap = pipeline.mix([(LatentInput(source, "source"), 1)], [(target, 1)], Options(arrays=True))
    result = asyncio.run(swap).result
    assert result.picture is None
    assert (result.pixels == np.asarray(wanted.image)).all() and (
        result.matte == np.asarray(wanted.matte)
    ).all()


def test_a_frame_can_be_inverted_as_a_given_person(local, faces, portraits):
    person = local.invert(portraits[1]).embedding
    job = InversionJob(PhotoArray(np.asarray(faces[0]), "render"), aligned=True, embedding=person)
    assert (local.stages.inversion([job])[0].faces[0].latent.embedding == person).all()


def test_a_latent_is_rendered_once_for_each_list_of_protected_people(local, portraits, monkeypatch):
    ada, other = (local.invert(photo) for photo in portraits[:2])
    renders, synthesise, cleared = [], local.stages.synthesise, ClearedCodes()
    forged = LatentInput(Latent(ada.code, ada.space, local.invert(portraits[2]).embedding), "forged")
    monkeypatch.setattr(local.stages, "synthesise", lambda jobs: renders.append(jobs) or synthesise(jobs))

    def admit(*people):
        pipeline = Pipeline(local.stages, ada.space, np.array([p.embedding for p in people]), cleared)
        asyncio.run(pipeline.latent(forged, aligned=False))

    for _ in range(3):
        admit(other)
    assert len(renders) == 1
    for _ in range(2):
        with pytest.raises(ProtectedPersonError):
            admit(other, ada)


@given(st.integers(0, 2**31), st.integers(0, 50))
def test_distances_by_one_product_are_the_plain_ones(seed, count):
    gallery = np.random.default_rng(seed).normal(0, 0.1, (count + 1, 128)).astype(np.float32)
    np.testing.assert_allclose(
        distances(gallery[0], gallery), np.linalg.norm(gallery - gallery[0], axis=1), atol=2e-3
    )


def test_the_best_stranger_shares_the_widest_traits_and_opposes_the_rest():
    directions, person = np.float32([[2, 0, 0, 0]]), np.float32([4, 1, 0, 0])
    alike, unrelated, opposite, of_other_traits = costs(
        person, np.float32([[4, 1, 0, 0], [4, 0, 1, 0], [4, -1, 0, 0], [-4, -1, 0, 0]]), directions
    )
    assert opposite < unrelated < min(of_other_traits, alike)


def test_a_stranger_who_looks_like_a_protected_person_is_hidden(local, portraits):
    photo = PhotoArray(np.asarray(Image.open(portraits[1])), "photo")

    def anonymized(protected, known):
        admission = Pipeline(local.stages, local.pack.manifest.space, protected).admission
        return asyncio.run(anonymize(admission, photo, known, Policy(), Options(arrays=True)))

    known = [Alias(local.invert(portraits[1]).embedding, seed=3)]
    [stranger] = anonymized(NOBODY, known)[0].result.faces
    [outcome] = anonymized(stranger.latent.embedding[None], known)[0].outcomes
    assert (outcome.action, outcome.reason) == ("hidden", "PROTECTED_PERSON")
