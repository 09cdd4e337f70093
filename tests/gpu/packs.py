"""Gathers the packs to check in a scratch folder, from the cache alone."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from afs_models.packs import downloads, paper
from afs_models.packs.manifest import list_packs, pack_folder
from tests.conformance.make_checkpoints import checkpoint

PUBLISHED = {"paper": paper.FILES, "hires": paper.HIRES_FILES}


def link_models(cache, models):
    """Ends the program if one is missing, as a machine with a GPU may have no network."""
    needed = downloads.needed("compact")
    if missing := [f"{m.folder}/{m.file}" for m in needed if not (cache / m.folder / m.file).exists()]:
        sys.exit(
            f"The check downloads nothing, and {cache} lacks {', '.join(missing)}. Run `afs models pull` on a "
            "machine with a network, and copy these there, or name their folder in AFS_MODELS."
        )
    (models / "packs").mkdir(parents=True)
    for model in needed:
        (models / model.folder).symlink_to(cache / model.folder)


def provide(family, cache, models):
    """The cache's pack of that name, or else one of seeded weights. Returns whether it is the cache's."""
    if family in list_packs(cache):
        if family in PUBLISHED:
            pack_folder(models, family).symlink_to(pack_folder(cache, family))
        return True
    with TemporaryDirectory(dir=models) as checkpoints:
        for file in {entry.file for entry in PUBLISHED[family] if entry.needed}:
            torch.save(checkpoint(file), Path(checkpoints, file))
        paper.import_pack(Path(checkpoints), family, pack_folder(models, family), models)
    return False
