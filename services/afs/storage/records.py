"""The form of what AFS keeps about people: JSON with a format version."""

import json
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from afs.errors import DamagedRecordError, RecordError


class Record(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    format: Literal[1] = 1

    def dump(self) -> bytes:
        return self.model_dump_json().encode()

    @classmethod
    def parse(cls, data: bytes, what: str) -> Self:
        try:
            if json.loads(data)["format"] != 1:
                raise RecordError(f"{what} was stored by a later version of AFS; upgrade")
            return cls.model_validate_json(data)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise DamagedRecordError(f"{what} is damaged in the store; delete or restore it") from None
