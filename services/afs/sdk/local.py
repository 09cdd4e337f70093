"""The engine in this process."""

import os
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Literal, TypeVar

from afs.api.tokens import DEFAULT_TENANT
from afs.errors import extra
from afs.sdk.engine import Engine
from afs.sdk.inputs import PhotoLike, message
from afs.settings import Settings, read_settings
from afs.storage import open_store
from afs.storage.faces import Faces
from afs.storage.models import pack_of
from afs.storage.protected import ProtectedPeople
from afs_models.media.credentials import Credentials
from afs_models.media.source import PhotoFile

with extra("local"):
    from afs.api.service import Service
    from afs_models.operations.admission import enrolment
    from afs_models.operations.pipeline import Pipeline
    from afs_models.packs.pack import Pack
    from afs_models.safeguards.protection import ClearedCodes
    from afs_models.stages.direct import DirectStages

T = TypeVar("T")


def _finish(work: Awaitable[T]) -> T:
    """Run a coroutine that never suspends. It needs no event loop, so it also works inside one."""
    try:
        next(work.__await__())
    except StopIteration as done:
        return done.value
    raise RuntimeError("the in-process pipeline must not suspend")


async def _inline(call: Callable[[], T], /) -> T:
    return call()


class LocalEngine(Engine):
    _lossless = "tiff"  # uncompressed, as it goes nowhere

    def __init__(self, settings: Settings) -> None:
        self.pack = Pack(pack_of(settings), settings.models, settings.device, settings.precision)
        self.credentials = Credentials.read(settings.c2pa_certificate, settings.c2pa_key)
        self.stages, self.store = DirectStages(self.pack, self.credentials), open_store(settings)
        self.people, self.cleared = ProtectedPeople(self.store), ClearedCodes()

    def _service(self) -> Service:
        pipeline = Pipeline(self.stages, self.pack.manifest.space, self.people.enrolled(), self.cleared)
        return Service(DEFAULT_TENANT, pipeline, self.stages.styles.axes, Faces(self.store), _inline)

    def _call(self, method: str, request: Any) -> Any:
        return _finish(getattr(self._service(), method)(request))

    def _stream(self, method: str, request: Any) -> Iterator[Any]:
        responses = getattr(self._service(), method)(request)
        while (response := _finish(anext(responses, None))) is not None:
            yield response

    def protect(self, name: str, photos: list[PhotoLike]) -> None:
        """Refuse this person from now on, here and in every server that shares the store."""
        messages = [message(photo, "photo") for photo in photos]
        files = [PhotoFile(photo.image, photo.label) for photo in messages]
        self.people.add(name, _finish(enrolment(self.stages, files)))


def load(
    pack: str | None = None,
    *,
    models: str | os.PathLike[str] | None = None,
    data: str | os.PathLike[str] | None = None,
    device: str | None = None,
    precision: Literal["auto", "fp32", "bf16"] | None = None,
) -> LocalEngine:
    """Load a pack (`compact` by default), downloading its models on first use."""
    return LocalEngine(read_settings(pack=pack, models=models, data=data, device=device, precision=precision))
