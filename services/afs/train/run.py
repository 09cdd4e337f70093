"""A training run: its name, its settings, and its place in the store."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from afs.errors import NotFoundError
from afs.settings import Settings
from afs.storage import Store
from afs_models.errors import InvalidInputError
from afs_models.packs.manifest import Manifest, checked_name
from afs_models.spaces import carries_over
from afs_models.training.recipe import Recipe

FORMAT = 2
RENAMED_SINCE_1 = {"method": "preset", "rate": "learning_rate", "final_rate": "final_learning_rate"}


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
    teacher: Path | None = None
    in_process: bool = False
    compiled: bool = False

    @property
    def prefix(self) -> str:
        return f"runs/{checked_name(self.name, 'a run name')}"

    def claim(self, store: Store, base: Manifest, resume: bool) -> None:
        """Ray Train would silently resume any run of the same name, so names are checked here."""
        key = f"{self.prefix}/run.json"
        wanted = {"format": FORMAT, **asdict(self.recipe), "space": base.space, "photos": str(self.photos)}
        wanted |= {"aligned": self.aligned, "workers": self.workers, "in_process": self.in_process}
        try:
            held = json.loads(store.get(key))
        except NotFoundError:
            if resume:
                raise InvalidInputError(f"there is no run named {self.name} to resume") from None
            store.put(key, json.dumps(wanted, indent=2).encode())
            return
        if not resume:
            raise InvalidInputError(f"a run named {self.name} exists; pass --resume, or choose another name")
        held = self._upgraded(held) if held.get("format") == 1 else held
        if carries_over(
            held.get("space", ""), base.space
        ):  # the generator, which `h` is fitted to, is the same
            held["space"] = base.space
        if changed := [name for name in wanted if held.get(name) != wanted[name]]:
            raise InvalidInputError(
                f"run {self.name} began with {changed[0]} = {held.get(changed[0])}; resume it so"
            )

    def _upgraded(self, held: dict[str, Any]) -> dict[str, Any]:
        if held["method"] != "paper":
            raise InvalidInputError(
                f"run {self.name} trains networks of AFS 0.1.0; finish it with that version, and its pack "
                "will work in this one"
            )
        renamed = {RENAMED_SINCE_1.get(name, name): value for name, value in held.items()}
        return renamed | {"format": FORMAT, "in_process": False, "fine_tune": False}
