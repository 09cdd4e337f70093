"""The `afs` command. Heavy imports wait inside each command, so that `--help` is instant."""

import atexit
import gc
import signal
import sys

from afs.cli import anonymize, bench, faces, groups, models, operations, photos, running, training
from afs.cli.options import group
from afs_models.errors import AfsError

app = group("Face swapping as a simple arithmetic operation.")
for part in (photos.app, anonymize.app, groups.app, operations.app, running.app, bench.app, training.app):
    app.add_typer(part)
app.add_typer(faces.app, name="faces")
app.add_typer(faces.protect, name="protect")
app.add_typer(models.app, name="models")


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are cleared away
    atexit.register(gc.freeze)  # the last search for garbage among torch's objects takes half a second
    try:
        app()
    except AfsError as error:
        sys.exit(f"afs: {error}")
    except OSError as error:
        sys.exit(f"afs: {error.filename or 'error'}: {error.strerror or error}")
