"""The engine in this process."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from afs.api.tokens import DEFAULT_TENANT
from afs.errors import extra
from afs.sdk.engine import Engine, policy_message
from afs.sdk.inputs import Choice, FaceLike, PhotoLike, message
from afs.sdk.results import Detection
from afs.sdk.transport import Responses, Transport, finish
from afs.settings import Settings, read_settings
from afs.storage import open_store
from afs.storage.faces import Faces
from afs.storage.models import pack_of
from afs.storage.protected import ProtectedPeople
from afs_models.errors import InvalidInputError
from afs_models.latent import Latent
from afs_models.media.credentials import Credentials
from afs_models.media.source import PhotoFile
from afs_models.methods import Mode

with extra("local"):
    from afs.api.service import Service
    from afs_models.operations.admission import enrolment
    from afs_models.operations.pipeline import Pipeline
    from afs_models.packs.pack import Pack
    from afs_models.safeguards.protection import ClearedCodes
    from afs_models.stages.direct import DirectStages
    from afs_models.video.operations import Progress, VideoJob, VideoResult, Who


class InProcess(Transport):
    lossless = "tiff"  # uncompressed, as it goes nowhere

    def __init__(self, service: Callable[[], Service]) -> None:
        self.service = service

    async def call(self, method: str, request: Any) -> Any:
        return await getattr(self.service(), method)(request)

    def stream(self, method: str, request: Any) -> Responses:
        return getattr(self.service(), method)(request)


class LocalEngine(Engine):
    def __init__(self, settings: Settings) -> None:
        self.pack = Pack(pack_of(settings), settings.models, settings.device, settings.precision)
        super().__init__(
            InProcess(self._service), Credentials.read(settings.c2pa_certificate, settings.c2pa_key)
        )
        self.stages, self.store = DirectStages(self.pack, self.credentials), open_store(settings)
        self.people, self.cleared = ProtectedPeople(self.store), ClearedCodes()

    def _service(self) -> Service:
        pipeline = Pipeline(self.stages, self.pack.manifest.space, self.people.enrolled(), self.cleared)
        return Service(
            DEFAULT_TENANT,
            pipeline,
            self.stages.styles.axes,
            Faces(self.store),
            self.coroutines.transport.run,
        )

    def swap_video(
        self,
        source: FaceLike | list[tuple[FaceLike, Choice]],
        video: str | os.PathLike[str],
        output: str | os.PathLike[str],
        face: Choice = None,
        *,
        progress: Progress = lambda share: None,
    ) -> VideoResult:
        """`face` is a rank by time on screen, a photo of the person, or "all"; by default the most seen.

        For several people, `source` is a list of `(source, face)` pairs.
        """
        service, pairs = self._service(), source if isinstance(source, list) else [(source, face)]
        sources = [(self._latent(service, who, "source"), self._who(service, whom)) for who, whom in pairs]
        return VideoJob(self.stages, service.pipeline.admission, Path(video), Path(output), progress).swap(
            sources
        )

    def anonymize_video(
        self,
        video: str | os.PathLike[str],
        output: str | os.PathLike[str],
        *,
        mode: Mode = "swap",
        keep: FaceLike | Iterable[FaceLike] = (),
        boxes: Iterable[Sequence[int]] = (),
        threshold: float | None = None,
        progress: Progress = lambda share: None,
    ) -> VideoResult:
        """As `anonymize`. Each person keeps one new identity throughout."""
        service = self._service()
        policy = finish(service.policy_of(policy_message(mode, keep, boxes, threshold)))
        job = VideoJob(self.stages, service.pipeline.admission, Path(video), Path(output), progress)
        return finish(job.anonymize(policy))

    @staticmethod
    def _latent(service: Service, face: FaceLike, role: str) -> Latent:
        return finish(service.pipeline.latent(finish(service.input_of(message(face, role))), aligned=False))

    def _who(self, service: Service, face: Choice) -> Who:
        if face is None or isinstance(face, int):
            return face
        if isinstance(face, Detection):
            raise InvalidInputError("a person in a video is chosen by rank, or by a photo of them")
        return "all" if face == "all" else self._latent(service, face, "reference").embedding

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
