"""Converts the published checkpoints of the paper's networks to the states of ours."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from afs_models.latent import ROWS, WIDTH
from afs_models.networks.arcface import ArcFace
from afs_models.networks.face_parser import FaceParser
from afs_models.networks.generator import Mapping
from afs_models.networks.highway import HIDDEN, Highway
from afs_models.networks.ir_se50 import LEVELS
from afs_models.networks.psp import Pyramid
from afs_models.networks.stylegan2 import CHANNELS, StyleGan2
from afs_models.packs.convert.checkpoint import Checkpoint
from afs_models.packs.state import with_state

State = dict[str, Tensor]


class Conversion:
    """Fills our network's state from a checkpoint. Our shapes say what to expect of theirs."""

    def __init__(self, build: Callable[[], nn.Module], checkpoint: Checkpoint) -> None:
        with torch.device("meta"):
            self.network: Any = build()
        self.state: State = dict(self.network.state_dict())
        self.checkpoint = checkpoint

    def layer(self, ours: str, theirs: str, gain: float = 1, norm: str = "") -> None:
        """Copy a layer, folding in a constant `gain` on its weight or the batch `norm` after it."""
        shape, take = self.state[f"{ours}.weight"].shape, self.checkpoint.take
        weight, bias = take(f"{theirs}.weight", *shape), self.state.get(f"{ours}.bias")
        if bias is not None:
            own = not norm or f"{theirs}.bias" in self.checkpoint
            bias = take(f"{theirs}.bias", len(bias)) if own else torch.zeros(len(bias))
            if norm:
                scale, shift = self.checkpoint.norm(norm, len(bias))
                weight, bias = weight * scale.view(-1, *[1] * (len(shape) - 1)), bias * scale + shift
            self.state[f"{ours}.bias"] = bias
        self.state[f"{ours}.weight"] = weight if gain == 1 else weight * gain

    def backbone(self, prefix: str) -> None:
        self.layer("backbone.stem", f"{prefix}input_layer.0", norm=f"{prefix}input_layer.1")
        self.layer("backbone.activation", f"{prefix}input_layer.2")
        blocks = [f"backbone.levels.{i}.{j}" for i, (_, n) in enumerate(LEVELS) for j in range(n)]
        for n, ours in enumerate(blocks):
            main, shortcut = f"{prefix}body.{n}.res_layer", f"{prefix}body.{n}.shortcut_layer"
            norm = self.checkpoint.norm(f"{main}.0", len(self.state[f"{ours}.norm.bias"]))
            self.state[f"{ours}.norm.weight"], self.state[f"{ours}.norm.bias"] = norm
            for name, key in {"first": "1", "activation": "2", "squeeze": "5.fc1", "excite": "5.fc2"}.items():
                self.layer(f"{ours}.{name}", f"{main}.{key}")
            self.layer(f"{ours}.second", f"{main}.3", norm=f"{main}.4")
            if f"{ours}.shortcut.weight" in self.state:
                self.layer(f"{ours}.shortcut", f"{shortcut}.0", norm=f"{shortcut}.1")


def psp_state(checkpoint: Checkpoint) -> State:
    """e4e has the same tensors."""
    w_avg = checkpoint.take("latent_avg", ROWS, WIDTH)
    return pyramid_state(Pyramid, checkpoint, "state_dict/encoder.") | {"w_avg": w_avg}


def pyramid_state(build: Callable[[], Pyramid], checkpoint: Checkpoint, prefix: str) -> State:
    into = Conversion(build, checkpoint)
    into.backbone(prefix)
    for n in range(len(into.network.laterals)):
        into.layer(f"laterals.{n}", f"{prefix}latlayer{n + 1}")
    for row, head in enumerate(into.network.heads):
        ours, theirs, last = f"heads.{row}", f"{prefix}styles.{row}", len(head.convs) - 1
        for n in range(last):
            into.layer(f"{ours}.convs.{n}", f"{theirs}.convs.{2 * n}")
        weight = checkpoint.take(f"{theirs}.convs.{2 * last}.weight", WIDTH, WIDTH, 3, 3)
        into.state[f"{ours}.convs.{last}.weight"] = weight[..., 1:, 1:]
        into.state[f"{ours}.convs.{last}.bias"] = checkpoint.take(f"{theirs}.convs.{2 * last}.bias", WIDTH)
        into.layer(f"{ours}.linear", f"{theirs}.linear", gain=WIDTH**-0.5)
    return into.state


def arcface_state(checkpoint: Checkpoint) -> State:
    into = Conversion(ArcFace, checkpoint)
    into.backbone("")
    into.layer("head", "output_layer.3", norm="output_layer.4")
    gain, bias = (x.repeat_interleave(7 * 7) for x in checkpoint.norm("output_layer.0", 512))
    weight = into.state["head.weight"]
    return into.state | {"head.weight": weight * gain, "head.bias": into.state["head.bias"] + weight @ bias}


def parser_state(checkpoint: Checkpoint) -> State:
    into = Conversion(FaceParser, checkpoint)
    pairs = {f"down.{n}": name for n, name in enumerate(("conv1", "conv2", "conv3", "conv4", "center"))}
    for n in range(4):
        pairs[f"merge.{n}"] = f"up_concat{4 - n}.conv"
        into.layer(f"up.{n}", f"up_concat{4 - n}.up")
    for ours, theirs in pairs.items():
        for n in range(2):
            into.layer(f"{ours}.{2 * n}", f"{theirs}.conv{n + 1}.0", norm=f"{theirs}.conv{n + 1}.1")
    into.layer("head", "final")
    return into.state


def highway_state(checkpoint: Checkpoint) -> State:
    state = Conversion(Highway, checkpoint).state
    layers = {"narrow": "fc1s.{}", "widen": "fc2s.{}"}
    for n in range(2):
        for name, key in {
            "nonlinear": f"nonlinear.{n}.0",
            "linear": f"linear.{n}",
            "gate": f"gate.{n}",
        }.items():
            layers[f"layers.{n}.{name}"] = f"highways.{{}}.{key}"
        for part in ("weight", "bias", "running_mean", "running_var"):
            keys = (f"highways.{row}.nonlinear.{n}.1.{part}" for row in range(ROWS))
            state[f"layers.{n}.norm.{part}"] = torch.cat([checkpoint.take(key, HIDDEN) for key in keys])
        state[f"layers.{n}.norm.num_batches_tracked"] = torch.tensor(0)
    for ours, theirs in layers.items():
        for part in ("weight", "bias"):
            shape = state[f"{ours}.{part}"].shape[1:]
            rows = [checkpoint.take(f"{theirs.format(row)}.{part}", *shape) for row in range(ROWS)]
            state[f"{ours}.{part}"] = torch.stack(rows)
    return state


def stylegan2_state(checkpoint: Checkpoint, prefix: str = "g_ema/") -> State:
    into, root2 = Conversion(StyleGan2, checkpoint), math.sqrt(2)
    state, take = into.state, checkpoint.take
    for n in range(8):  # the mapping network trains at a hundredth of the rate, and stores so
        into.layer(f"mapping.layers.{n}", f"{prefix}style.{n + 1}", gain=0.01 * root2 * WIDTH**-0.5)
        state[f"mapping.layers.{n}.bias"] = state[f"mapping.layers.{n}.bias"] * 0.01 * root2
    state["constant"] = take(f"{prefix}input.input", 1, 512, 4, 4)

    convs = {"first": "conv1"} | {f"convs.{n}": f"convs.{n}" for n in range(16)}
    for n, (ours, theirs) in enumerate(convs.items()):
        inputs, outputs = state[f"{ours}.energy"].shape
        into.layer(f"{ours}.modulation", f"{prefix}{theirs}.conv.modulation", gain=WIDTH**-0.5)
        weight = take(f"{prefix}{theirs}.conv.weight", 1, outputs, inputs, 3, 3)[0] / math.sqrt(9 * inputs)
        state[f"{ours}.weight"] = weight.transpose(0, 1) if n % 2 else weight
        state[f"{ours}.energy"] = weight.square().sum((2, 3)).T
        state[f"{ours}.bias"] = root2 * take(f"{prefix}{theirs}.activate.bias", outputs)[:, None, None]
        key, shape = f"{prefix}noises.noise_{n}", state[f"{ours}.noise"].shape
        seeded = torch.Generator().manual_seed(n)  # for checkpoints saved without their noise
        noise = take(key, *shape) if key in checkpoint else torch.randn(shape, generator=seeded)
        state[f"{ours}.noise"] = root2 * take(f"{prefix}{theirs}.noise.weight", 1) * noise

    for n, inputs in enumerate(CHANNELS):
        theirs = f"{prefix}to_rgbs.{n - 1}" if n else f"{prefix}to_rgb1"
        into.layer(f"rgbs.{n}.modulation", f"{theirs}.conv.modulation", gain=WIDTH**-0.5)
        weight = take(f"{theirs}.conv.weight", 1, 3, inputs, 1, 1)
        state[f"rgbs.{n}.colour.weight"] = weight.view(3, inputs) / math.sqrt(inputs)
        state[f"rgbs.{n}.colour.bias"] = take(f"{theirs}.bias", 1, 3, 1, 1).flatten()
    mapping = with_state(Mapping, {key.removeprefix("mapping."): x for key, x in state.items()})
    return state | {"w_avg": mapping.mean()}
