import numpy as np

from afs_models.compositing.hands import HandFinder
from tests.support.pictures import pixels


def test_glasses_stay_whole(local, portraits):
    target = local.sample(26, format="png")  # who wears thick black frames
    result = local.swap(portraits[0], target)
    before, after = (pixels(image)[440:560, 300:720].mean(2) for image in (target.image, result.image))
    assert (before < 25).mean() > 0.05 and (after[before < 25] < 35).mean() > 0.98


def test_a_hand_that_is_found_stays_in_front(local, portraits, monkeypatch):
    """The hand is substituted, as the generator draws none."""
    bare = np.asarray(local.swap(*portraits[:2], matte=True).matte)
    fingers = [(250 + 20 * finger, 520 - 30 * joint) for finger in range(5) for joint in range(4)]
    monkeypatch.setattr(HandFinder, "find", lambda *_: [np.float32([(290, 600), *fingers])])
    covered = np.asarray(local.swap(*portraits[:2], matte=True).matte)
    assert bare[470, 270] == 255 and covered[470, 270] == 0 and covered[370, 310] == 255


def test_a_fringe_stays_in_front(local, portraits):
    matte = np.asarray(local.swap(portraits[2], local.sample(359, format="png"), matte=True).matte)
    assert matte[330:380, 400:620].mean() < 25 and matte[560:620, 350:420].min() == 255
