"""Face swapping as a simple arithmetic operation.

engine = afs.load()                      # in this process
engine = afs.connect("localhost:9000")   # or over gRPC
engine.swap("source.jpg", "target.jpg").save("out.png")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from afs.client import connect
    from afs.engine import Cast, Engine
    from afs.inputs import Pick
    from afs.local import load
    from afs.results import Result, StoredFace
    from afs_models.arithmetic import Move
    from afs_models.errors import AfsError
    from afs_models.latent import Latent

__all__ = ["AfsError", "Cast", "Engine", "Latent", "Move", "Pick", "Result", "StoredFace", "connect", "load"]

_HOMES = {
    **{"connect": "afs.client", "Engine": "afs.engine", "Pick": "afs.inputs", "load": "afs.local"},
    **{"Result": "afs.results", "StoredFace": "afs.results", "Move": "afs_models.arithmetic"},
    **{"Cast": "afs.engine", "AfsError": "afs_models.errors", "Latent": "afs_models.latent"},
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `afs --help` is instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'afs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
