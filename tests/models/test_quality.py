"""Guards the quality of swaps, on seeded pairs of generated faces. Each limit lies close to today's score."""

import cv2
import numpy as np
import pytest

from afs_models.geometry.landmarks import EYE_CORNERS, INNER_LIPS, LEFT_EYE, OVAL, RIGHT_EYE
from tests.support.hard_faces import mesh_of
from tests.support.pictures import pixels, scene

SEEDS = range(300, 310)


def seam(before, after, matte):
    """The largest steps that a swap adds along its matte's outer edge, in levels from one pixel to the next."""
    change = cv2.GaussianBlur((pixels(after) - pixels(before)).astype(np.float32), (0, 0), 1)
    steps = np.hypot(*np.gradient(change, axis=(0, 1))).max(2)
    outlines, _ = cv2.findContours((matte > 0).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    whole = cv2.fillPoly(
        np.zeros_like(matte), outlines, 1
    )  # new lids and lips are meant to meet the openings
    edge = cv2.morphologyEx(whole, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8))
    return np.percentile(steps[edge > 0], 90)


@pytest.fixture(scope="module")
def scores(local):
    photos = [scene((520, 560), (local.sample(seed).image, 480, 20, 40)) for seed in SEEDS]
    latents, likeness, rows = list(map(local.invert, photos)), local.stages.inversion.recogniser.likeness, []
    for n, target in enumerate(photos):
        result = local.swap(latents[n - 1], target, matte=True)
        seen, before, after = local.invert(result), mesh_of(local, target), mesh_of(local, result.image)
        moved = np.linalg.norm((after - before)[OVAL + LEFT_EYE + RIGHT_EYE + INNER_LIPS, :2], axis=1).mean()
        rows.append(
            {
                "identity": likeness(seen.embedding, latents[n - 1].embedding),
                "leakage": likeness(seen.embedding, latents[n].embedding),
                "landmarks": moved / np.linalg.norm(np.subtract(*before[EYE_CORNERS, :2])),
                "seam": seam(target, result.image, np.asarray(result.matte)),
            }
        )
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def test_swaps_look_like_their_sources(scores):
    assert scores["identity"].mean() > 0.64 and scores["identity"].min() > 0.4


def test_little_of_the_target_is_left(scores):
    assert scores["leakage"].mean() < 0.12


def test_pose_and_expression_stay_the_targets(scores):
    assert scores["landmarks"].mean() < 0.015


def test_no_seam_shows(scores):
    assert scores["seam"].mean() < 1.2
