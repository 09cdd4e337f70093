"""A folder or an S3 store behind one interface, and what AFS keeps there."""

from afs.settings import Settings
from afs.storage.folder import FolderStore
from afs.storage.store import Store


def open_store(settings: Settings) -> Store:
    if settings.s3 is None:
        return FolderStore(settings.data)
    from afs.storage.s3 import S3Store  # its client is slow to import

    return S3Store(settings.s3)
