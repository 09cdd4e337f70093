"""Commands for packs of models."""

import shutil
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afs.cli import options as o
from afs.errors import extra

app = o.group("Fetch, import and list packs of models.")
Name = Annotated[str, Argument(help="A pack's name.")]


@app.command("list")
def list_packs() -> None:
    """Show the packs on this machine: name, family, methods and latent space."""
    from afs.settings import read_settings
    from afs_models.packs import manifest

    for name, about in manifest.list_packs(read_settings().models).items():
        methods = [method for method, has in (("afs", about.style), ("hires", about.hires)) if has]
        print(name, about.family, ",".join(methods), about.space, sep="\t")


@app.command()
def pull(
    name: Name = "compact",
    mirror: Annotated[str | None, Option(help="A URL under which the published files lie by name.")] = None,
) -> None:
    """Download and convert a pack's models now, and not on first use."""
    from afs.settings import read_settings
    from afs.storage.models import pack_of
    from afs_models.packs import downloads, manifest

    with extra("local"):
        from afs_models.packs import paper

    settings = read_settings(pack=name)
    folder, checkpoints = manifest.pack_folder(settings.models, name), settings.models / "paper-downloads"
    if name == "paper" and not folder.exists() and not settings.models_from_store:
        for entry in paper.FILES:
            print(f"{entry.file}: {entry.licence}", flush=True)
        paper.download(checkpoints, mirror)
        paper.import_pack(checkpoints, "paper", folder, settings.models)
        shutil.rmtree(checkpoints)
    downloads.everything(settings.models, manifest.Manifest.read(pack_of(settings)).family)
    print(f"{name} is ready. Its generator is for non-commercial use only.")


@app.command("import")
def import_pack(
    folder: Path,
    name: Annotated[str | None, Option(help="What to call the pack. By default, paper or hires.")] = None,
) -> None:
    """Make a pack from the published checkpoints in FOLDER, or fine-tuned ones with their names."""
    from afs.settings import read_settings
    from afs_models.packs import manifest

    with extra("local"):
        from afs_models.packs import paper

    models = read_settings().models
    families = paper.families_in(folder)
    names = [name, f"{name}-hires"] if name else list(families)
    packs = {
        family: manifest.new_pack_folder(models, each) for family, each in zip(families, names, strict=False)
    }
    for family, pack in packs.items():
        paper.import_pack(folder, family, pack, models)
        print(f"imported; use it with --pack {pack.name}", *(["--method hires"] if family == "hires" else []))


@app.command()
def push(name: Name = "compact", data: o.Data = None) -> None:
    """Copy all that a pack needs to the store, making its bucket, for replicas with no internet."""
    from afs.settings import read_settings
    from afs.storage import models, open_store
    from afs_models.packs import downloads, manifest

    settings = read_settings(data=data)
    folder, store = manifest.find_pack(settings.models, name), open_store(settings)
    with extra("local"):
        needed = downloads.everything(settings.models, manifest.Manifest.read(folder).family)
    store.create()
    models.push(store, name, settings.models, needed + ([] if folder == manifest.SHIPPED else [folder]))
    print(f"{name} is in the store")


@app.command()
def directions(
    name: Annotated[str, Argument(help="What to call the new pack.")],
    photos: Annotated[Path | None, Option(help="A folder of photos. By default, generated faces.")] = None,
    samples: Annotated[int, Option(min=2, help="How many faces to generate.")] = 1000,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Copy a pack, with mean codes and edit directions computed from a dataset."""
    from afs.settings import read_settings
    from afs.storage import open_store
    from afs.storage.models import pack_of
    from afs_models.files import whole_folder
    from afs_models.packs import manifest

    with extra("local"):
        from afs.train.latents import PhotoLatents, generated
        from afs_models.media.photo import photos_in
        from afs_models.packs.axes import write_axes
        from afs_models.packs.pack import Pack

    settings = read_settings(pack=pack, data=data)
    base = Pack(pack_of(settings), settings.models, settings.device)
    destination, kept = (
        manifest.new_pack_folder(settings.models, name),
        PhotoLatents(open_store(settings), base),
    )
    latents = kept.load(kept.invert(photos_in(photos)))[0] if photos else generated(base, samples)
    with whole_folder(destination) as draft:
        manifest.copy_pack(base.folder, draft)
        write_axes(draft, base.style(), latents)
    print(f"done; use it with --pack {name}")


@app.command()
def named_directions(
    output: Annotated[Path, Option("--output", "-o")],
    samples: Annotated[int, Option(min=16, help="How many faces to generate and label.")] = 480,
) -> None:
    """Rebuild the named directions that AFS ships, from generated faces."""
    from afs.settings import read_settings
    from afs_models.packs.manifest import SHIPPED

    with extra("train"):
        from afs_models.packs.pack import Pack
        from afs_models.training.directions import write_directions

    o.check_outputs([output], [], overwrite=False)
    settings = read_settings()
    write_directions(Pack(SHIPPED, settings.models, settings.device, settings.precision), samples, output)


@app.command()
def recogniser(
    dat: Annotated[Path, Argument(help="dlib_face_recognition_resnet_model_v1.dat")],
    output: Annotated[Path, Option("--output", "-o")],
) -> None:
    """Rebuild the recogniser that AFS ships, from dlib's file."""
    from afs.settings import read_settings

    with extra("local"):
        from afs_models.training.recogniser import build_recogniser

    o.check_outputs([output], [dat], overwrite=False)
    build_recogniser(dat, output, read_settings().models)
