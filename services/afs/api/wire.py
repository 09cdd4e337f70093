"""Values that cross the API in both directions, as protobuf messages and back."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from google.protobuf.descriptor import EnumDescriptor
from numpy.typing import ArrayLike, NDArray

from afs.v1 import face_swap_pb2 as pb
from afs_models.arithmetic import Move, NamedMove
from afs_models.errors import InvalidInputError
from afs_models.latent import EMBEDDING, RECOGNISER_NAME, ROWS, WIDTH, Embedding, Latent, check_recogniser
from afs_models.media.jpeg import Compression
from afs_models.methods import POINTS


def _enum_names(enum: EnumDescriptor) -> dict[int, str]:
    """IMAGE_FORMAT_PNG is "png"."""
    unspecified, *values = enum.values
    return {
        v.number: v.name.removeprefix(unspecified.name.removesuffix("UNSPECIFIED")).lower() for v in values
    }


def enum_number(enum: EnumDescriptor, name: str, what: str) -> Any:
    numbers = {name: number for number, name in _enum_names(enum).items()}
    if name not in numbers:
        raise InvalidInputError(f"{what} is one of {', '.join(numbers)}")
    return numbers[name]


def enum_name(enum: EnumDescriptor, number: int, what: str) -> Any:
    if number not in (names := _enum_names(enum)):
        raise InvalidInputError(f"{what} is missing or unknown")
    return names[number]


def box_message(box: Sequence[int]) -> pb.Box:
    try:
        left, top, right, bottom = box
        return pb.Box(left=left, top=top, right=right, bottom=bottom)
    except (TypeError, ValueError):
        raise InvalidInputError("a box is four whole numbers from 0: left, top, right and bottom") from None


def box_of(message: pb.Box) -> tuple[int, int, int, int]:
    return message.left, message.top, message.right, message.bottom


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


def compression_message(compression: Compression) -> pb.Compression:
    return pb.Compression(**asdict(compression))


def compression_of(message: pb.Compression) -> Compression:
    return Compression(message.quality or None, tuple(message.quantization), message.subsampling)


def move_of(message: pb.Move) -> Move | NamedMove:
    if message.name:
        return NamedMove(message.name, message.amount)
    return Move(enum_name(pb.Part.DESCRIPTOR, message.part, "a move's part"), message.index, message.sigmas)
