"""Stamps an output with a digest of its task, so that only the same task resumes it."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress

from afs.batch.places.place import STAMP, STATE, Entry, Place
from afs.batch.tasks import Task
from afs.sdk.engine import Engine
from afs.settings import Settings
from afs.storage.models import pack_of
from afs_models.errors import InvalidInputError
from afs_models.packs.cache import sha256
from afs_models.packs.manifest import SHIPPED

FORMAT = "afs-run/2"  # 1 was a bare digest: see `released.py`


def stamp_of(task: Task, maker: str, inputs: Place, mattes: Place | None) -> bytes:
    request = task.request().SerializeToString(deterministic=True)
    places = [str(inputs.address), mattes and str(mattes.address)]
    facts = [type(task).__name__, hashlib.sha256(request).hexdigest(), maker, *places]
    digest = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
    return json.dumps({"format": FORMAT, "task": digest}).encode() + b"\n"


def local_maker(settings: Settings) -> str:
    """A pack counts by its content. The shipped one counts by its name, so that a run outlives an upgrade."""
    folder = pack_of(settings)
    digests = [] if folder == SHIPPED else map(sha256, sorted(folder.glob("*.safetensors")))
    return " ".join([*digests, "signed" if settings.c2pa_certificate else "unsigned"])


def remote_maker(server: str, engine: Engine) -> str:
    """A server does not name its pack, but the variance along its directions differs from pack to pack."""
    return " ".join([server, *(f"{direction.share:.4f}" for direction in engine.directions())])


def stamp_in(place: Place) -> bytes | None:
    with suppress(FileNotFoundError):
        return place.read(STAMP)
    return None


def check_free(place: Place, accepted: Sequence[bytes]) -> None:
    """An output must be empty, or have one of the `accepted` stamps."""
    if (found := stamp_in(place)) is None:
        if any(not (isinstance(e, Entry) and e.name.startswith(STATE)) for e in place.entries()):
            raise InvalidInputError(f"{place} holds other files; choose a new folder")
    elif found not in accepted:
        raise InvalidInputError(
            f"{place} holds another task's results: its input, faces, options, pack or server differ; "
            "choose a new folder"
        )
