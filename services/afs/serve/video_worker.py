"""The process that holds one video: it decodes and encodes, and sends stretches of frames to the stages.

It runs beside a replica of synthesis, which has the signing key and no key to the store. So a gateway
never opens a stranger's video, and one that crashes FFmpeg ends only its own call.
"""

import logging
import os
from tempfile import TemporaryFile

from ray.serve.handle import DeploymentHandle

from afs.serve.observe import failure, name_request
from afs.serve.remote import RemoteVideoStages
from afs.settings import Settings
from afs_models.errors import AfsError
from afs_models.media.credentials import Credentials
from afs_models.video.operations import Conversion
from afs_models.video.tasks import Report, Task

NICENESS = 5  # so that an encoder's threads give way to the photos of the replica beside it


class VideoWorker:
    """Its files have no names, so they go with the process, however that ends."""

    def __init__(self, settings: Settings, handles: dict[str, DeploymentHandle], request_id: str) -> None:
        os.nice(NICENESS)
        logging.getLogger("ray.serve").disabled = True  # outside a replica, its lines are not JSON
        self.settings, self.handles, self.request_id = settings, handles, request_id
        self.input, self.output = TemporaryFile(), TemporaryFile()  # noqa: SIM115
        self.share = 0.0
        self.conversion: Conversion | None = None

    def write(self, chunk: bytes) -> None:
        self.input.write(chunk)

    def run(self, task: Task) -> Report | AfsError:
        name_request(self.request_id)
        try:
            credentials = Credentials.read(self.settings.c2pa_certificate, self.settings.c2pa_key)
            stages = RemoteVideoStages(self.handles, self.settings)
            self.conversion = Conversion(task, stages, credentials, self._progress, limited=True)
            report = self.conversion.run(self.input, self.output)
            self.output.seek(0)
            return report
        except Exception as error:
            return failure(error)

    def status(self) -> tuple[float, int]:
        """The share that is done, and the frames written."""
        return self.share, self.conversion.written if self.conversion else 0

    def read(self, size: int) -> bytes:
        return self.output.read(size)

    def _progress(self, share: float) -> None:
        self.share = share
