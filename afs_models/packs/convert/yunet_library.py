"""Converts YuNet from the arrays that its makers' shared library exports. The library is read, never run."""

from pathlib import Path

import numpy as np
import torch
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from torch import Tensor

from afs_models.networks.yunet import HEADS, STRIDES


def yunet_state(library: Path) -> dict[str, Tensor]:
    arrays = _exported_arrays(library)
    # Each filter of the stem is 3 x 3 x BGR, padded to 32 values.
    stem = arrays["backbone__model0_pw_weight"].view(16, 32)[:, :27].reshape(16, 3, 3, 3)
    state = {"stem.weight": stem.permute(0, 3, 1, 2).flip(1), "stem.bias": arrays["backbone__model0_pw_bias"]}
    layers = {"stem_end": ["backbone__model0_dp"]}
    for n in range(5):
        layers[f"stages.{n}.first"] = [f"backbone__model{n + 1}_dp1"]
        layers[f"stages.{n}.second"] = [f"backbone__model{n + 1}_dp2"]
    for n in range(len(STRIDES)):
        layers[f"laterals.{n}"] = [f"neck__lateral_convs__{n}"]
        layers[f"heads.{n}"] = [f"bbox_head__multi_level_{head}__{n}" for head in HEADS]
    for ours, theirs in layers.items():
        parts = [_separable(arrays, name) for name in theirs]
        state |= {f"{ours}.{key}": torch.cat([part[key] for part in parts]) for key in parts[0]}
    return state


def _separable(arrays: dict[str, Tensor], name: str) -> dict[str, Tensor]:
    outputs = len(arrays[f"{name}_pw_bias"])
    return {
        "pointwise.weight": arrays[f"{name}_pw_weight"].view(outputs, -1, 1, 1),
        "pointwise.bias": arrays[f"{name}_pw_bias"],
        "depthwise.weight": arrays[f"{name}_dw_weight"].view(9, outputs).T.reshape(outputs, 1, 3, 3),
        "depthwise.bias": arrays[f"{name}_dw_bias"],
    }


def _exported_arrays(library: Path) -> dict[str, Tensor]:
    with library.open("rb") as file:
        elf = ELFFile(file)
        symbols, section = elf.get_section_by_name(".dynsym"), elf.get_section_by_name(".data")
        assert isinstance(symbols, SymbolTableSection) and section, "the file's digest was checked"
        data, start = section.data(), section["sh_addr"]
        return {
            symbol.name: torch.tensor(
                np.frombuffer(data, "<f4", symbol["st_size"] // 4, symbol["st_value"] - start)
            )
            for symbol in symbols.iter_symbols()
            if symbol.name.endswith(("_weight", "_bias"))
        }
