"""Face swapping as a simple arithmetic operation.

engine = afs.load()                      # in this process
engine = afs.connect("localhost:9000")   # or over gRPC
engine.swap("source.jpg", "target.jpg").save("out.png")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from afs.sdk.client import connect
    from afs.sdk.engine import Cast, Engine
    from afs.sdk.inputs import Pick
    from afs.sdk.local import load
    from afs.sdk.results import Result, StoredFace
    from afs_models.arithmetic import Move
    from afs_models.errors import AfsError
    from afs_models.latent import Latent

__all__ = ["AfsError", "Cast", "Engine", "Latent", "Move", "Pick", "Result", "StoredFace", "connect", "load"]

_HOMES = {
    **{
        "connect": "afs.sdk.client",
        "Engine": "afs.sdk.engine",
        "Pick": "afs.sdk.inputs",
        "load": "afs.sdk.local",
    },
    **{"Result": "afs.sdk.results", "StoredFace": "afs.sdk.results", "Move": "afs_models.arithmetic"},
    **{"Cast": "afs.sdk.engine", "AfsError": "afs_models.errors", "Latent": "afs_models.latent"},
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `afs --help` is instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'afs' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
