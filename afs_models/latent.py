"""A face as a code in W+, and the file that holds one."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from afs_models.errors import InvalidInputError, SpaceMismatchError
from afs_models.files import write_whole

ROWS, WIDTH = 18, 512
EMBEDDING = 128
RECOGNISER_NAME = "dlib-resnet-v1"  # the network behind every embedding that AFS stores or sends
LARGEST = 1e4  # far beyond any face, and far below overflow
SEEDS = 2**32  # of sampled faces
FORMAT = "afs-latent/1"

Code = NDArray[np.float32]  # (18, 512)
Embedding = NDArray[np.float32]  # (128,), from the recogniser


@dataclass(frozen=True, eq=False)
class Latent:
    """`space` names the encoder and generator that the code belongs to; empty means the engine's.

    `embedding` says who the face looks like, where that is known. Likeness is scored against it.
    """

    code: Code = field(repr=False)
    space: str = ""
    embedding: Embedding | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        _check("a latent", self.code, (ROWS, WIDTH))
        if self.embedding is not None:
            _check("a latent's embedding", self.embedding, (EMBEDDING,))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.code, dtype, copy=copy)

    def to_bytes(self) -> bytes:
        arrays = {"code": self.code, "embedding": self.embedding}
        present = {name: np.ascontiguousarray(a) for name, a in arrays.items() if a is not None}
        return safetensors.numpy.save(
            present, {"format": FORMAT, "space": self.space, "recogniser": RECOGNISER_NAME}
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(Path(path), self.to_bytes())

    @staticmethod
    def is_file(data: bytes) -> bool:
        """A safetensors file starts with the length of its header, which is a JSON object."""
        return data[4:10] == b'\0\0\0\0{"'

    @classmethod
    def from_bytes(cls, data: bytes) -> "Latent":
        try:
            arrays = safetensors.numpy.load(data)
            about = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
            if about["format"] != FORMAT:
                raise InvalidInputError("the latent file is of another format; upgrade AFS")
            if "embedding" in arrays:
                check_recogniser(about.get("recogniser", ""))
            return cls(arrays["code"], about["space"], arrays.get("embedding"))
        except (KeyError, safetensors.SafetensorError) as error:
            raise InvalidInputError("the file is damaged, or is not an AFS latent") from error


def check_recogniser(name: str) -> None:
    """Embeddings of two recognisers cannot be compared. One that names none is of ours."""
    if name not in ("", RECOGNISER_NAME):
        raise SpaceMismatchError(
            f"the embedding is of the recogniser {name[:64]!r}, and this version of AFS has "
            f"{RECOGNISER_NAME}; invert the photo again, or use the version that made it"
        )


def _check(what: str, values: NDArray[Any], shape: tuple[int, ...]) -> None:
    if values.shape != shape or values.dtype != np.float32:
        raise InvalidInputError(f"{what} is {shape} float32, not {values.shape} {values.dtype}")
    if not (np.abs(values) <= LARGEST).all():
        raise InvalidInputError(f"{what} must hold finite values of at most {LARGEST:g}")
