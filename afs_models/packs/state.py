"""Moves a network's tensors to and from safetensors files."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from afs_models.errors import ModelError
from afs_models.files import write_whole
from afs_models.networks.prepacking import Network


def save_state(state: Mapping[str, Tensor], path: Path) -> None:
    tensors = {key: value.detach().cpu().contiguous() for key, value in state.items()}
    write_whole(path, safetensors.torch.save(tensors))


class _Uninitialised(TorchFunctionMode):
    """Even with no storage to fill, drawing a layer's first weights takes longer than building it."""

    def __torch_function__(
        self, function: Any, types: Any, arguments: tuple[Any, ...] = (), keywords: Any = None
    ) -> Any:
        if getattr(function, "__module__", None) == nn.init.__name__:
            return keywords["tensor"]
        return function(*arguments, **(keywords or {}))


def empty_network(build: Callable[[], Network]) -> Network:
    """Without storage, as random weights would be wasted."""
    with torch.device("meta"), _Uninitialised():
        return build()


def with_state(build: Callable[[], Network], state: Mapping[str, Tensor]) -> Network:
    """A frozen float32 network."""
    network = empty_network(build)
    wanted = {key: state[key].to(empty.dtype) for key, empty in network.state_dict().items()}
    network.load_state_dict(wanted, assign=True)
    return network.eval().requires_grad_(False)


def load_network(build: Callable[[], Network], files: Path | Mapping[str, Path]) -> Network:
    """From one file, or from several, each under a prefix for its keys. A file may hold more than is used."""
    parts = {"": files} if isinstance(files, Path) else files
    try:
        state = {
            prefix + key: x
            for prefix, file in parts.items()
            # Read, since mapped pages would stay in memory beside the copies.
            for key, x in safetensors.torch.load_file(file, backend="pread").items()
        }
        return with_state(build, state)
    except (OSError, KeyError, RuntimeError, safetensors.SafetensorError) as error:
        path = next(iter(parts.values()))
        raise ModelError(f"{path} is damaged; delete its folder and fetch it again") from error
