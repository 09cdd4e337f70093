"""Moves a network's tensors to and from safetensors files."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

from afs_models.errors import ModelError
from afs_models.files import write_whole

Network = TypeVar("Network", bound=nn.Module)


def save_state(state: Mapping[str, Tensor], path: Path) -> None:
    tensors = {key: value.detach().cpu().contiguous() for key, value in state.items()}
    write_whole(path, safetensors.torch.save(tensors))


def with_state(build: Callable[[], Network], state: Mapping[str, Tensor]) -> Network:
    """A frozen float32 network. It is built without storage, as random weights would be wasted."""
    with torch.device("meta"):
        network = build()
    wanted = {key: state[key].to(empty.dtype) for key, empty in network.state_dict().items()}
    network.load_state_dict(wanted, assign=True)
    return network.eval().requires_grad_(False)


def load_network(build: Callable[[], Network], path: Path, **parts: Path) -> Network:
    """`parts` names submodules that lie in files of their own. A file may hold more than is used."""
    try:
        state = safetensors.torch.load_file(path, backend="pread")  # mapped pages would stay beside copies
        for part, file in parts.items():
            state |= {f"{part}.{key}": x for key, x in safetensors.torch.load_file(file).items()}
        return with_state(build, state)
    except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path} is damaged; delete its folder and fetch it again") from error
