"""Models in the store, so that replicas need no internet."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from afs.errors import NotFoundError
from afs.settings import Settings
from afs.storage import open_store
from afs.storage.store import Store, checked_key
from afs_models.errors import InvalidInputError, ModelError
from afs_models.packs.cache import cached, sha256
from afs_models.packs.manifest import checked_name, find_pack


def push(store: Store, pack: str, models: Path, folders: list[Path]) -> None:
    """The index is written last, so a replica never sees half a pack."""
    names = [folder.relative_to(models).as_posix() for folder in folders]
    lines = [
        f"{sha256(file)} {name}/{file.name}" for name in names for file in sorted((models / name).iterdir())
    ]
    with suppress(NotFoundError):
        held = store.get(_index(pack)).decode().splitlines()
        if held == lines and {f"models/{line.split()[1]}" for line in lines} <= set(store.keys("models")):
            return
        if pack != "compact" and {line for line in set(held) - set(lines) if " packs/" in line}:
            raise InvalidInputError(f"the store holds another pack named {pack}; choose a new name")
    for name in names:
        store.put_folder(f"models/{name}", models / name)
    store.put(_index(pack), "\n".join(lines).encode())


def pack_of(settings: Settings) -> Path:
    """The pack's folder, after fetching what it needs from the store if the settings say so."""
    if settings.models_from_store:
        store = open_store(settings)
        try:
            lines = store.get(_index(settings.pack)).decode().splitlines()
        except NotFoundError as error:
            raise ModelError(f"the store lacks the pack; run `afs models push {settings.pack}`") from error
        digests = {path: digest for digest, path in map(str.split, lines)}
        for name in {path.rpartition("/")[0] for path in digests}:
            cached(settings.models / checked_key(name), partial(_pull, store, name, digests))
    return find_pack(settings.models, settings.pack)


def _pull(store: Store, name: str, digests: dict[str, str], folder: Path) -> None:
    """Only the files that the index lists, as another version may have left more in the same folder."""
    for path, digest in digests.items():
        if path.startswith(f"{name}/"):
            file = folder / path.rpartition("/")[2]
            with suppress(NotFoundError):
                file.write_bytes(store.get(f"models/{path}"))
            if not file.exists() or sha256(file) != digest:
                raise ModelError(f"{name} is damaged in the store; delete it there and push the pack again")


def _index(pack: str) -> str:
    return f"models/index/{checked_name(pack, 'a pack name')}"
