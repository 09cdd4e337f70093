"""The engine in this process."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, Literal

from afs.api.tokens import DEFAULT_TENANT
from afs.errors import extra
from afs.sdk.engine import Engine
from afs.sdk.inputs import PhotoLike, message
from afs.sdk.transport import Progress, Responses, Transport, VideoConfig, finish
from afs.settings import Settings, read_settings
from afs.storage import open_store
from afs.storage.faces import Faces
from afs.storage.models import pack_of
from afs.storage.protected import ProtectedPeople
from afs.v1 import face_swap_pb2 as pb
from afs_models.media.credentials import Credentials
from afs_models.media.source import PhotoFile

with extra("local"):
    from afs.api.service import Service
    from afs.api.video import report_message, task_of
    from afs_models.operations.admission import enrolment
    from afs_models.operations.pipeline import Pipeline
    from afs_models.packs import downloads
    from afs_models.packs.pack import Pack
    from afs_models.safeguards.protection import ClearedCodes
    from afs_models.stages.direct import DirectStages
    from afs_models.video.direct import DirectVideoStages
    from afs_models.video.operations import Conversion


class InProcess(Transport):
    lossless = "tiff"  # uncompressed, as it goes nowhere

    def __init__(self, service: Callable[[], Service], stages: DirectStages) -> None:
        self.service, self.stages = service, stages

    async def call(self, method: str, request: Any) -> Any:
        return await getattr(self.service(), method)(request)

    def stream(self, method: str, request: Any) -> Responses:
        return getattr(self.service(), method)(request)

    async def convert(
        self, config: VideoConfig, video: Path, output: BinaryIO, progress: Progress
    ) -> pb.VideoReport:
        task = await task_of(self.service(), config)
        conversion = Conversion(
            task, DirectVideoStages(self.stages), self.stages.synthesis.credentials, progress
        )
        with video.open("rb") as file:
            return report_message(conversion.run(file, output))


class LocalEngine(Engine):
    def __init__(self, settings: Settings) -> None:
        self.pack = Pack(pack_of(settings), settings.models, settings.device, settings.precision)
        downloads.everything(settings.models, self.pack.manifest.family)  # under one progress bar
        credentials = Credentials.read(settings.c2pa_certificate, settings.c2pa_key)
        self.stages, self.store = DirectStages(self.pack, credentials), open_store(settings)
        super().__init__(InProcess(self._service, self.stages), credentials)
        self.people, self.cleared = ProtectedPeople(self.store), ClearedCodes()

    def _service(self) -> Service:
        pipeline = Pipeline(self.stages, self.pack.manifest.space, self.people.for_call(), self.cleared)
        return Service(
            DEFAULT_TENANT,
            pipeline,
            self.pack.manifest,
            self.stages.styles.axes,
            Faces(self.store),
            self.coroutines.transport.run,
        )

    def protect(self, name: str, photos: list[PhotoLike]) -> None:
        """Refuse this person from now on, here and in every server that shares the store."""
        messages = [message(photo, "photo") for photo in photos]
        files = [PhotoFile(photo.image, photo.label) for photo in messages]
        self.people.add(name, finish(enrolment(self.stages, files)))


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
