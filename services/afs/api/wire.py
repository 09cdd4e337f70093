"""Values that cross the API in both directions, as protobuf messages and back."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from afs.v1 import face_swap_pb2 as pb
from afs_models.arithmetic import Part
from afs_models.errors import InvalidInputError
from afs_models.latent import EMBEDDING, RECOGNISER_NAME, ROWS, WIDTH, Embedding, Latent, check_recogniser
from afs_models.media.encode import Format
from afs_models.methods import POINTS

FORMATS: dict[Format | None, pb.ImageFormat] = {
    None: pb.IMAGE_FORMAT_UNSPECIFIED,
    "png": pb.IMAGE_FORMAT_PNG,
    "jpeg": pb.IMAGE_FORMAT_JPEG,
    "webp": pb.IMAGE_FORMAT_WEBP,
    "tiff": pb.IMAGE_FORMAT_TIFF,
}
PARTS: dict[Part, pb.Part] = {"identity": pb.PART_IDENTITY, "style": pb.PART_STYLE}
FORMAT_NAMES = {number: name for name, number in FORMATS.items()}
PART_NAMES = {number: name for name, number in PARTS.items()}


def to_bytes(values: NDArray[np.float32] | None) -> bytes:
    return b"" if values is None else values.astype("<f4").tobytes()


def floats(data: bytes, what: str, *shape: int) -> NDArray[np.float32]:
    if len(data) != 4 * np.prod(shape):
        raise InvalidInputError(f"{what} is {' x '.join(map(str, shape))} float32 values")
    return np.frombuffer(data, "<f4").astype(np.float32).reshape(shape)


def landmarks(values: ArrayLike) -> NDArray[np.float32]:
    try:
        return np.asarray(values, np.float32).reshape(2, POINTS, 2)
    except (ValueError, TypeError):
        raise InvalidInputError(f"landmarks are x and y of {POINTS} points, for each of two faces") from None


def embedding(data: bytes, recogniser: str, what: str) -> Embedding:
    check_recogniser(recogniser)
    return floats(data, what, EMBEDDING)


def latent_message(latent: Latent) -> pb.Latent:
    return pb.Latent(
        code=to_bytes(latent.code),
        space=latent.space,
        embedding=to_bytes(latent.embedding),
        recogniser="" if latent.embedding is None else RECOGNISER_NAME,
    )


def latent_of(message: pb.Latent) -> Latent:
    person = embedding(message.embedding, message.recogniser, "an embedding") if message.embedding else None
    return Latent(floats(message.code, "a latent", ROWS, WIDTH), message.space, person)
