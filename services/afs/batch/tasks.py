"""What a run does to each photo and video."""

import io
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from google.protobuf.message import Message
from PIL import Image

from afs.api import wire
from afs.api.options import to_message
from afs.sdk.engine import Cast, Engine, OptionKeywords, policy_message
from afs.sdk.inputs import Choice, Pick, message
from afs.sdk.results import Result
from afs.sdk.transport import Progress
from afs.sdk.video import VideoOptions, VideoResult
from afs.v1 import face_swap_pb2 as pb
from afs_models.errors import AfsError, InvalidInputError
from afs_models.latent import Latent
from afs_models.media.encode import Format
from afs_models.methods import Mode

DEFAULTS: dict[str, object] = {
    **{"aligned": False, "composite": True, "matte": False, "method": "afs"},
    **{"identity_scale": 1, "style_scale": 1, "strength": 1},
}


class Task(ABC):
    label: ClassVar[str]  # what the engine's errors call the photo

    @abstractmethod
    def request(self) -> Message:
        """All that decides the results, as a call without a target. Files count by content, not by name."""

    @abstractmethod
    def prepared(self, engine: Engine) -> Self:
        """The same with its faces inverted, once for the whole run. It then needs no file of this machine."""

    @abstractmethod
    def photo(self, engine: Engine, data: bytes, format: Format, cast: Cast) -> Result: ...

    @abstractmethod
    def video(
        self, engine: Engine, video: Path, output: Path, progress: Progress, cast: Cast
    ) -> VideoResult: ...

    def check(self, engine: Engine) -> None:
        """Tries it on a blank photo, so that a bad option is refused once and not for every file."""
        Image.new("RGB", (64, 64)).save(blank := io.BytesIO(), "png")
        try:
            self.photo(engine, blank.getvalue(), "png", Cast())
        except AfsError as error:
            if not str(error).startswith(f"{self.label}: "):
                raise


@dataclass(frozen=True, repr=False)
class Swap(Task):
    label = "target"

    source: Pick | Latent
    face: Choice = None
    options: OptionKeywords = field(default_factory=OptionKeywords)

    def request(self) -> pb.SwapRequest:
        source, target = message(self.source, "source"), message(b"", "target", self.face)
        source.label = target.label = ""
        return pb.SwapRequest(source=source, target=target, options=to_message(**self.changed_options()))

    def prepared(self, engine: Engine) -> Self:
        if reference := self.request().target.reference:
            # A photo of nobody is the task's fault, and not each file's.
            engine.invert(self.face)  # type: ignore[arg-type]
        source = _latent(engine, self.source, self.options.get("aligned", False))
        return replace(self, source=source, face=reference or self.face)

    def photo(self, engine: Engine, data: bytes, format: Format, cast: Cast) -> Result:
        return engine.swap(self.source, data, face=self.face, **self.options | {"format": format})

    def video(self, engine: Engine, video: Path, output: Path, progress: Progress, cast: Cast) -> VideoResult:
        options = {
            name: value for name, value in self.changed_options().items() if name not in ("matte", "quality")
        }
        if for_photos := options.keys() - VideoOptions.__annotations__.keys():
            raise InvalidInputError(f"the option {min(for_photos)} is for photos, not videos")
        return engine.swap_video(self.source, video, output, self.face, progress=progress, **options)

    def changed_options(self) -> dict[str, Any]:
        """Those at their defaults are no part of the task, so a later version with more still resumes it."""
        return {
            name: value for name, value in self.options.items() if value not in (None, DEFAULTS.get(name))
        }


@dataclass(frozen=True, repr=False)
class Anonymize(Task):
    label = "photo"

    mode: Mode = "swap"
    keep: Sequence[Pick | Latent] = ()
    boxes: Sequence[Sequence[int]] = ()
    threshold: float | None = None
    options: OptionKeywords = field(default_factory=OptionKeywords)

    def request(self) -> pb.AnonymizeRequest:
        request = policy_message(self.mode, self.keep, self.boxes, self.threshold)
        request.options.CopyFrom(to_message(**self.options))
        for person in request.keep:
            person.label = ""
        return request

    def prepared(self, engine: Engine) -> Self:
        return replace(self, keep=[_latent(engine, person, aligned=False) for person in self.keep])

    def photo(self, engine: Engine, data: bytes, format: Format, cast: Cast) -> Result:
        return engine.anonymize(data, cast, **self._policy(), **self.options | {"format": format})

    def video(self, engine: Engine, video: Path, output: Path, progress: Progress, cast: Cast) -> VideoResult:
        return engine.anonymize_video(video, output, cast=cast, **self._policy(), progress=progress)

    def _policy(self) -> dict[str, Any]:
        return {"mode": self.mode, "keep": self.keep, "boxes": self.boxes, "threshold": self.threshold}


def _latent(engine: Engine, face: Pick | Latent, aligned: bool) -> Latent:
    if isinstance(face, Latent):
        return face
    given = message(face, "input")
    if given.HasField("face_id"):
        return engine.get_face(given.face_id).latent
    if given.HasField("latent"):
        return wire.latent_of(given.latent)
    return engine.invert(face.photo, face=face.face, aligned=aligned)
