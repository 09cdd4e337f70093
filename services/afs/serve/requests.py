"""Reads a request from its bytes, and tells what it will cost, without doing its work."""

from collections.abc import Iterator
from typing import TypeVar

from google.protobuf.message import DecodeError, Message

from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.errors import InvalidInputError, LimitError
from afs_models.media.photo import pixel_count

MOST_FIELDS = limits.ALIASES + 1000  # aliases are the longest list that any request may hold
VARINT, LENGTH_DELIMITED, FIXED_BYTES = 0, 2, {1: 8, 5: 4}  # protobuf's wire types
M = TypeVar("M", bound=Message)


def parse(kind: type[M], data: bytes) -> M:
    """An empty list item is two bytes on the wire and some fifty in memory, so they are counted first."""
    try:
        position, fields = 0, 0
        while position < len(data):
            position, fields = _after_field(data, position), fields + 1
            if fields > MOST_FIELDS:
                raise LimitError(f"the request's lists are over the limit of {limits.ALIASES:,} items")
        return kind.FromString(data)
    except (DecodeError, LookupError) as error:
        raise InvalidInputError(f"the request is not a {kind.DESCRIPTOR.name}") from error


def largest_photo(request: Message) -> int:
    """In pixels, by the photos' headers."""
    return max((pixel_count(found.image) for found in _inputs(request)), default=0)


def _inputs(message: Message) -> Iterator[pb.Input]:
    if isinstance(message, pb.Input):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in value if field.is_repeated else [value]:
                yield from _inputs(part)


def _after_field(data: bytes, position: int) -> int:
    tag, position = _varint(data, position)
    if (wire_type := tag & 7) not in (VARINT, LENGTH_DELIMITED):
        return position + FIXED_BYTES[wire_type]
    value, position = _varint(data, position)
    return position + value if wire_type == LENGTH_DELIMITED else position


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for n, byte in enumerate(data[position : position + 10]):
        value |= (byte & 0x7F) << 7 * n
        if byte < 0x80:
            return value, position + n + 1
    raise DecodeError("a number does not end")
