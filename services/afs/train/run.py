"""A training run: its name, its settings, and its place in the store."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from afs.errors import NotFoundError
from afs.settings import Settings
from afs.storage import Store
from afs_models.errors import InvalidInputError
from afs_models.packs.manifest import checked_name
from afs_models.training.recipe import Recipe


@dataclass(frozen=True)
class Run:
    name: str
    recipe: Recipe
    settings: Settings
    photos: Path | None = None
    aligned: bool = False
    workers: int = 1
    gpu: bool = False
    threads: int = 1  # for each worker
    checkpoint_every: int = 250

    @property
    def prefix(self) -> str:
        return f"runs/{checked_name(self.name, 'a run name')}"

    def claim(self, store: Store, space: str, resume: bool) -> None:
        """Ray Train would silently resume any run of the same name, so names are checked here."""
        key = f"{self.prefix}/run.json"
        facts = {"photos": str(self.photos), "aligned": self.aligned, "workers": self.workers, "space": space}
        wanted = {"format": 1, **asdict(self.recipe), **facts}
        try:
            held = json.loads(store.get(key))
        except NotFoundError:
            if resume:
                raise InvalidInputError(f"there is no run named {self.name} to resume") from None
            store.put(key, json.dumps(wanted, indent=2).encode())
            return
        if not resume:
            raise InvalidInputError(f"a run named {self.name} exists; pass --resume, or choose another name")
        if changed := [name for name in wanted if held.get(name) != wanted[name]]:
            raise InvalidInputError(
                f"run {self.name} began with {changed[0]} = {held.get(changed[0])}; resume it so"
            )
