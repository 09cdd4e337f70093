"""Options as Python's keywords and as the proto's fields. The two are matched by name."""

from typing import Any

from google.protobuf.message import Message

from afs.api import wire
from afs.v1 import face_swap_pb2 as pb
from afs_models.media.encode import checked_quality

RENAMED = {"matte": "return_matte", "layer": "return_layer", "composite": "skip_compositing"}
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
    if keyword == "keep_regions":
        names = [value] if isinstance(value, str) else value
        return [wire.enum_number(field.enum_type, name, "a region") for name in names]
    if keyword == "quality":
        return checked_quality(value)
    if field.enum_type:
        return wire.enum_number(field.enum_type, value, f"the {keyword}")
    if keyword == "landmarks":
        return wire.landmarks(value).ravel().tolist()
    return not value if keyword in NEGATED else value


def _keyword_value(keyword: str, value: Any, field: Any) -> Any:
    if keyword == "keep_regions":
        return [wire.enum_name(field.enum_type, number, "a region") for number in value]
    if field.enum_type:
        return wire.enum_name(field.enum_type, value, f"the {keyword}")
    if keyword == "landmarks":
        return wire.landmarks(value)
    return not value if keyword in NEGATED else value
