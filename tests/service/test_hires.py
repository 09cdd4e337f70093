"""The shipped, narrow HiRes, in process and over gRPC."""

import numpy as np
import pytest
from PIL import Image

from afs_models.errors import InvalidInputError
from tests.support.pictures import difference, pixels, scene


def test_a_swap_takes_the_sources_identity_and_leaves_the_rest(engine, local, portraits):
    source, target = portraits[:2]
    result = engine.swap(source, target, method="hires", matte=True)
    likeness = local.pack.recogniser.likeness
    assert result.faces[0].likeness > likeness(
        engine.invert(result).embedding, engine.invert(target).embedding
    )
    assert difference(result.image, engine.swap(source, target).image) > 0.5
    np.testing.assert_allclose(np.array(result.latent)[9:], np.array(engine.invert(target))[9:], atol=1e-3)
    outside = np.asarray(result.matte) == 0
    before = pixels(Image.open(target))
    assert outside.mean() > 0.7 and (pixels(result.image)[outside] == before[outside]).all()
    assert difference(result.image, engine.swap(engine.invert(source), target, method="hires").image) < 0.2


def test_groups_chains_and_whole_frames(local, faces, portraits):
    group = scene((900, 450), (faces[1], 420, 0, 0), (faces[2], 400, 450, 20))
    assert len(local.swap(portraits[0], group, face="all", method="hires").faces) == 2
    assert len(list(local.chain(portraits[0], portraits[1:3], method="hires"))) == 2
    frame = local.swap(faces[0], faces[1], method="hires", aligned=True, composite=False).image
    corner = (0, 0, 128, 128)
    assert difference(frame.crop(corner), faces[1].crop(corner)) < 2 < difference(frame, faces[1])


def test_what_it_cannot_do_is_a_clear_error(engine, portraits):
    a, b = portraits[:2]
    points = np.full((2, 106, 2), 100)
    calls = {
        "cannot mix": lambda: engine.mix([a, b], [b], method="hires"),
        "cannot scale": lambda: engine.swap(a, b, method="hires", identity_scale=2),
        "cannot decompose": lambda: engine.decompose(a, method="hires"),
        "cannot edit": lambda: engine.edit(a, method="hires"),
        "cannot anonymize": lambda: engine.anonymize(a, method="hires"),
        "target cannot be a latent": lambda: engine.swap(a, engine.invert(b), method="hires"),
        "one of afs, hires": lambda: engine.swap(a, b, method="other"),
        "on aligned photos": lambda: engine.swap(a, b, method="hires", landmarks=points),
        "106 points": lambda: engine.swap(a, b, method="hires", aligned=True, landmarks=points[:, :68]),
        "inside a frame": lambda: engine.swap(a, b, method="hires", aligned=True, landmarks=points * np.nan),
    }
    for message, call in calls.items():
        with pytest.raises(InvalidInputError, match=message):
            call()
