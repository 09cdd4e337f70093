"""Where a run reads and writes: a folder, or a prefix in a bucket."""

import os
from pathlib import Path

from afs.batch.places.folder import Folder
from afs.batch.places.place import Place
from afs.errors import extra
from afs.settings import Settings

S3_SCHEME = "s3://"


def open_place(address: str | os.PathLike[str], settings: Settings) -> Place:
    if not str(address).startswith(S3_SCHEME):
        return Folder(Path(address))
    with extra("local"):
        from afs.batch.places.bucket import Bucket  # its client is slow to import

    return Bucket.at(str(address).removeprefix(S3_SCHEME), settings)
