"""The calls whose pictures must not depend on the device or the precision."""

from functools import partial

import numpy as np
from PIL import Image, ImageSequence

import afs
from afs.bench.inputs import portrait
from afs.bench.operations import LANDMARKS
from afs_models.compositing.region import SMALL_FRAME_SIDE
from afs_models.geometry.tensors import to_tensor
from afs_models.networks.yolo import CLASSES
from afs_models.safeguards.nudity import SCREEN_INPUT_SIDE
from afs_models.stages.jobs import FaceToRender, Sample, SynthesisJob
from tests.support.pictures import psnr

LEAST_PSNR = 40  # dB against the CPU's float32, inside each call's box


def calls_for(family, inputs):
    """By name. Each takes an engine, and gives a picture and the box in it that counts."""
    source, target = inputs.portraits

    def swap(engine, target=target, **options):
        return _face(engine.swap(source, target, **options))

    def swap_many(engine):
        return _face(engine.swap_many([(target, 0), (source, 1)], inputs.pair))

    def whole_frame(engine, **options):
        return _whole(engine.swap(*inputs.aligned, aligned=True, composite=False, **options).image)

    # Nothing is pasted, since the compositor would rightly keep a stand-in's noise out of the photo.
    if family == "hires":
        return {"swap, whole frame": partial(whole_frame, method="hires", landmarks=LANDMARKS)}
    if family == "paper":
        return {
            "swap, whole frame": whole_frame,
            "two frames in a batch": _second_of_a_batch,
            "parser": partial(_parsed, inputs),
        }
    cast = afs.Cast()  # so that every engine takes the first one's stranger
    return {
        # Each of these sizes is rendered by another head.
        **{f"swap, {n} px": partial(swap, target=inputs.target(n, n)) for n in (200, 400, 800, 1700)},
        "swap by HiRes": partial(swap, method="hires"),
        "two faces in a batch": swap_many,
        "edit of a photo": lambda engine: _face(engine.edit(target, {"smile": 0.5, "yaw": 5})),
        "anonymize": lambda engine: _face(engine.anonymize(target, cast)),
        "nudity screen": partial(_screened, inputs),
        "video": partial(_frame_between_keys, inputs),
    }


def agreement(expected, found):
    """The PSNR between two results of one call."""
    (picture, box), (other, _) = expected, found
    return psnr(picture.crop(box), other.crop(box))


def _face(result):
    return result.image, result.faces[-1].box


def _whole(picture):
    return picture, (0, 0, *picture.size)


def _second_of_a_batch(engine):
    codes = engine.stages.styles([Sample(1), Sample(2)])
    _, second = engine.stages.synthesis([SynthesisJob([FaceToRender(code)], "arrays") for code in codes])
    return _whole(Image.fromarray(second.pixels))


def _parsed(inputs, engine):
    """The logits of every class, one under the other, as a grey picture."""
    view = to_tensor([np.asarray(inputs.faces[1].resize((SMALL_FRAME_SIDE,) * 2))], engine.pack.device)
    logits = engine.pack.parser()(view)[0].flatten(0, 1).cpu().numpy()
    return _whole(Image.fromarray((255 * (logits - logits.min()) / np.ptp(logits)).astype(np.uint8)))


def _screened(inputs, engine):
    """The score of each class, as a row of grey pixels."""
    view = np.array(portrait(inputs.faces[1], SCREEN_INPUT_SIDE, SCREEN_INPUT_SIDE))
    scores = [engine.stages.inversion.screen.score(view, classes=[n]) for n in range(CLASSES)]
    return _whole(Image.fromarray(np.uint8(255 * np.array([scores]))))


def _frame_between_keys(inputs, engine):
    """Of an animated PNG, which loses nothing."""
    clip, output = inputs.folder / "clip.png", inputs.folder / "swapped.png"
    first, *rest = (portrait(inputs.faces[1], 400, 400).rotate(turn) for turn in range(3))
    first.save(clip, save_all=True, append_images=rest, duration=110)
    engine.swap_video(inputs.portraits[0], clip, output)
    with Image.open(output) as frames:
        return ImageSequence.Iterator(frames)[1].convert("RGB"), (140, 150, 260, 290)
