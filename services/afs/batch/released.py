"""The stamp that version 0.1.0 gave a task, so that the output folders which it began still resume."""

import hashlib
from pathlib import Path

from afs.batch.places.folder import Folder
from afs.batch.places.place import Place
from afs.batch.tasks import Anonymize, Swap, Task
from afs.sdk.inputs import message

# All that it had, in its order. A scale was a float even when it was left out.
OPTIONS = {
    **{"aligned": False, "composite": True, "identity_scale": 1.0, "style_scale": 1.0},
    **{"method": "afs", "landmarks": None},
}


def released_stamps(task: Task, inputs: Place, pack: str | None) -> list[bytes]:
    """Empty for a task that it could not do. `pack` is as it was typed."""
    if not isinstance(inputs, Folder):
        return []
    if isinstance(task, Anonymize) and task.request() == Anonymize().request():
        return [_digest(inputs.root, "anonymize")]
    if isinstance(task, Swap) and set(task.changed_options()) <= set(OPTIONS):
        source = message(task.source, "source")
        if source.HasField("latent"):
            source.latent.ClearField("recogniser")
        options = OPTIONS | {name: value for name, value in task.options.items() if name in OPTIONS}
        face = None if task.face is None else str(task.face)
        return [_digest(inputs.root, source.SerializeToString(), face, options, pack)]
    return []


def _digest(folder: Path, *task: object) -> bytes:
    return hashlib.sha256(repr([folder, *task]).encode()).hexdigest().encode()
