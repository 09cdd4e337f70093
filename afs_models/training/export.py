"""Writes a copy of a pack in which some networks are newly trained."""

from pathlib import Path

from torch import nn

from afs_models.packs.manifest import copy_pack
from afs_models.packs.pack import Pack
from afs_models.packs.state import save_state


def export_with(base: Pack, folder: Path, **networks: nn.Module) -> None:
    """In half precision, which halves the files and changes no picture that anyone can see."""
    copy_pack(base.folder, folder)
    for name, network in networks.items():
        state = {key: x.half() if x.is_floating_point() else x for key, x in network.state_dict().items()}
        save_state(state, folder / f"{name}.safetensors")
