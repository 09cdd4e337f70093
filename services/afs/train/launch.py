"""Checks a run, has it trained, and installs the pack that it makes."""

import sys

from afs.storage import models, open_store
from afs.train import in_process, needs, on_ray
from afs.train.run import Run
from afs_models.packs.manifest import Manifest, new_pack_folder


def train(run: Run, cluster: str | None, resume: bool) -> None:
    settings, store = run.settings, open_store(run.settings)
    destination, base = new_pack_folder(settings.models, run.name), Manifest.read(models.pack_of(settings))
    downloaded = needs.gather(run, base)
    store.create()
    run.claim(store, base, resume)
    print(f"{run.name}: every file is here; starting the preset {run.recipe.preset}", file=sys.stderr)
    if run.in_process:
        in_process.fit(run, store, destination)
    else:
        on_ray.fit(run, cluster, destination)
    if settings.s3:
        models.push(store, run.name, settings.models, [*downloaded, destination])
