"""Options as Python's keywords and as the proto's fields. The two are matched by name."""

from typing import Any

from google.protobuf.descriptor import EnumDescriptor
from google.protobuf.message import Message

from afs.api import wire
from afs.v1 import face_swap_pb2 as pb
from afs_models.errors import InvalidInputError

RENAMED = {"matte": "return_matte", "composite": "skip_compositing"}
NEGATED = {"composite"}  # as a proto's flag is false by default


def to_message(**keywords: Any) -> pb.Options:
    fields = {}
    for keyword, value in keywords.items():
        field = pb.Options.DESCRIPTOR.fields_by_name.get(RENAMED.get(keyword, keyword))
        if field is None or keyword in RENAMED.values():
            raise TypeError(f"there is no option named {keyword}")
        if value is not None:
            fields[field.name] = _field_value(keyword, value, field)
    return pb.Options(**fields)


def to_keywords(message: Message) -> dict[str, Any]:
    """Of the fields that are set. The others keep the defaults of whatever takes these."""
    keywords, keyword_of = {}, {name: keyword for keyword, name in RENAMED.items()}
    for field, value in message.ListFields():
        keyword = keyword_of.get(field.name, field.name)
        keywords[keyword] = _keyword_value(keyword, value, field)
    return keywords


def _field_value(keyword: str, value: Any, field: Any) -> Any:
    if field.enum_type:
        numbers = {name: number for number, name in _names(field.enum_type).items()}
        if value not in numbers:
            raise InvalidInputError(f"the {keyword} is one of {', '.join(numbers)}")
        return numbers[value]
    if keyword == "landmarks":
        return wire.landmarks(value).ravel().tolist()
    return not value if keyword in NEGATED else value


def _keyword_value(keyword: str, value: Any, field: Any) -> Any:
    if field.enum_type:
        if value not in (names := _names(field.enum_type)):
            raise InvalidInputError(f"the {keyword} is unknown")
        return names[value]
    if keyword == "landmarks":
        return wire.landmarks(value)
    return not value if keyword in NEGATED else value


def _names(enum: EnumDescriptor) -> dict[int, str]:
    """IMAGE_FORMAT_PNG is "png"."""
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values[1:]}
