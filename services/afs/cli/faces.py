"""Commands for stored faces and protected people."""

import sys
import warnings
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from afs.cli import options as o

if TYPE_CHECKING:
    from afs.sdk.results import StoredFace
    from afs.storage import Store

app = o.group("Keep faces, inverted once, to use as face:ID.")
protect = o.group("Enrol people whose faces must be refused. For operators: it works on the store.")


def _store(data: Path | None) -> "Store":
    from afs.settings import read_settings
    from afs.storage import open_store

    return open_store(read_settings(data=data))


def _show(face: "StoredFace") -> None:
    expires = face.expires.isoformat(timespec="seconds") if face.expires else "never"
    print(
        f"face:{face.id}",
        face.created.isoformat(timespec="seconds"),
        expires,
        face.latent.space,
        face.name,
        sep="\t",
    )


@app.command()
def create(
    photos: Annotated[list[str], Argument(help=f"{o.FACE} Several of one person are averaged.")],
    name: str = "",
    hours: Annotated[float | None, Option(min=0, max=876_000, help="Delete it after this long.")] = None,
    face: o.Which = None,
    aligned: o.Aligned = False,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Store a face, and print its face:ID. The photos are not kept."""
    from afs.sdk.inputs import Pick

    engine, ttl = o.open_engine(server, pack, data), None if hours is None else timedelta(hours=hours)
    with warnings.catch_warnings(action="ignore"):  # they are printed below, without Python's trimmings
        stored = engine.create_face([Pick(p, o.choice(face)) for p in photos], name, ttl=ttl, aligned=aligned)
    for warning in stored.warnings:
        print(f"afs: warning: {warning}", file=sys.stderr)
    print(f"face:{stored.id}")


@app.command()
def get(
    id: str,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write its latent file.")] = None,
    server: o.Server = None,
    data: o.Data = None,
) -> None:
    """Show a face: its id, creation, expiry, latent space and name."""
    _show(face := o.open_engine(server, None, data).get_face(id))
    if output:
        face.latent.save(output)


@app.command("list")
def list_faces(server: o.Server = None, data: o.Data = None) -> None:
    """Show every face."""
    for face in o.open_engine(server, None, data).list_faces():
        _show(face)


@app.command()
def delete(id: str, server: o.Server = None, data: o.Data = None) -> None:
    """Delete a face for good."""
    o.open_engine(server, None, data).delete_face(id)


@app.command()
def purge(data: o.Data = None) -> None:
    """Delete expired faces now. A server does so every hour."""
    from afs.storage.faces import Faces

    print(f"deleted {Faces(_store(data)).purge()} expired faces")


@protect.command()
def add(name: str, photos: list[Path], pack: o.PackName = None, data: o.Data = None) -> None:
    """Enrol the largest face of each photo under NAME. More photos miss less. Replaces a damaged record."""
    import afs

    afs.load(pack, data=data).protect(name, list(photos))


@protect.command("list")
def list_people(data: o.Data = None) -> None:
    """Show who is enrolled, and fail if a record cannot be read."""
    from afs.storage.protected import ProtectedPeople

    people = ProtectedPeople(_store(data))
    for name in people.names():
        print(name)
    people.enrolled()


@protect.command()
def remove(name: str, data: o.Data = None) -> None:
    """End NAME's protection, and delete what was kept of them."""
    from afs.storage.protected import ProtectedPeople

    ProtectedPeople(_store(data)).remove(name)
