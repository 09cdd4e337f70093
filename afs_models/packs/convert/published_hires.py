"""Converts the published checkpoint of HiRes to the state of ours."""

import math

import torch

from afs_models.latent import ROWS, WIDTH
from afs_models.networks.hires import PublishedHiRes
from afs_models.packs.convert.checkpoint import Checkpoint
from afs_models.packs.convert.published import Conversion, State, pyramid_state


def hires_state(checkpoint: Checkpoint) -> State:
    into, take, root2 = Conversion(PublishedHiRes, checkpoint), checkpoint.take, math.sqrt(2)
    state, blender = into.state, into.network.blender
    landmarks = pyramid_state(lambda: into.network.landmark_encoder, checkpoint, "encoder_lmk/")
    state |= {f"landmark_encoder.{key}": x for key, x in landmarks.items()}

    for part, shape, gain in (("weight", (WIDTH, WIDTH), WIDTH**-0.5), ("bias", (WIDTH,), 1)):
        rows = [take(f"bald_model/dense.{row}.{part}", *shape) for row in range(ROWS)]
        state[f"edit.{part}"] = gain * torch.stack(rows)

    for n, name in enumerate(["stem", *(f"downs.{n}" for n in range(len(blender.encoder.downs)))]):
        ours, theirs = f"blender.encoder.{name}", f"encoder_target/encoder.{n}.0"
        first = int(n > 0)  # after a blur
        outputs, *kernel = state[f"{ours}.weight"].shape
        state[f"{ours}.weight"] = take(f"{theirs}.{first}.weight", outputs, *kernel) * math.sqrt(
            2 / math.prod(kernel)
        )
        state[f"{ours}.bias"] = root2 * take(f"{theirs}.{first + 1}.bias", outputs)

    for n in range(len(blender.decoder.ups)):
        into.layer(f"blender.decoder.ups.{n}", f"decoder/decoder.{n}.upsample_conv")
    head, hidden = f"decoder/decoder.{len(blender.decoder.ups)}", "blender.decoder.hidden"
    into.layer(hidden, f"{head}.0", gain=root2)
    bias = state[f"{hidden}.bias"]
    state[f"{hidden}.bias"] = root2 * (bias + take(f"{head}.1.bias", len(bias)))
    into.layer("blender.decoder.colour", f"{head}.2")
    return state
