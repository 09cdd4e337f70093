"""What a pack is made of, and where it lies. Needs no torch."""

import hashlib
import json
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import safetensors.numpy

from afs_models.arithmetic import PARTS, Axes, Part
from afs_models.errors import InvalidInputError, ModelError
from afs_models.files import write_whole
from afs_models.methods import Guide, Method
from afs_models.packs.cache import sha256

SHIPPED = Path(__file__).parent / "weights"
RECOGNISER = SHIPPED / "recogniser.safetensors"  # never copied, as every stored embedding depends on it
# Networks that depend on no encoder. A pack that lacks one of its own uses the shipped one.
SHARED_NETWORKS = ("recogniser", "compositor", "preview", "identity")
FORMAT = 2  # 1 had no `encoder_version`
Family = Literal["compact", "paper", "hires"]
StyleKind = Literal["projection", "highway"]


@dataclass(frozen=True)
class Manifest:
    family: Family  # which encoder and generator
    style: StyleKind | None  # which h, if it swaps by AFS
    hires: Guide | None  # what steers the pose, if it swaps by HiRes
    space: str
    encoder_version: int = 1  # of the family's encoder network

    @property
    def methods(self) -> list[Method]:
        networks: dict[Method, str | None] = {"afs": self.style, "hires": self.hires}
        return [method for method, network in networks.items() if network]

    @property
    def needs_landmarks(self) -> bool:
        """The published HiRes takes them from its caller, where ours finds its own."""
        return self.family == "hires"

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        fields = json.loads((folder / "pack.json").read_bytes())
        if fields.pop("format", None) not in (1, FORMAT):
            raise ModelError(f"pack {folder.name} is of another format; upgrade AFS")
        return cls(**fields)

    def write(self, folder: Path) -> None:
        text = json.dumps(asdict(self) | {"format": FORMAT}, indent=2) + "\n"
        write_whole(folder / "pack.json", text.encode())


def space_of(folder: Path, family: Family) -> str:
    """A digest of the encoder and generator, so that a new `h` keeps latents valid."""
    files = [folder / f"{name}.safetensors" for name in ("encoder", "generator")]
    digests = [sha256(file) for file in files if file.exists()]  # compact's generator never varies
    return f"{family}-{hashlib.sha256(''.join(digests).encode()).hexdigest()[:16]}"


def checked_name(name: str, what: str) -> str:
    """A name that is safe as one part of a path or key."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,62}", name):
        raise InvalidInputError(
            f"{what} is up to 63 letters, digits, dots, dashes or underscores, "
            "and starts with a letter or digit"
        )
    return name


def pack_folder(models: Path, name: str) -> Path:
    return SHIPPED if name == "compact" else models / "packs" / checked_name(name, "a pack's name")


def find_pack(models: Path, name: str) -> Path:
    folder = pack_folder(models, name)
    if not (folder / "pack.json").exists():
        remedy = "run `afs models pull paper`" if name == "paper" else "see `afs models list`"
        raise ModelError(f"there is no pack named {name}; {remedy}")
    return folder


def new_pack_folder(models: Path, name: str) -> Path:
    folder = pack_folder(models, name)
    if folder.exists():
        raise InvalidInputError(f"a pack named {name} exists; choose another name")
    return folder


def copy_pack(folder: Path, into: Path) -> None:
    """A pack is whole by itself, so that it outlives the one that it was made from."""
    for file in folder.iterdir():
        if file != RECOGNISER:
            shutil.copyfile(file, into / file.name)


def list_packs(models: Path) -> dict[str, Manifest]:
    names = ["compact", *sorted(file.parent.name for file in models.glob("packs/[!.]*/pack.json"))]
    return {name: Manifest.read(pack_folder(models, name)) for name in names}


def read_axes(folder: Path) -> dict[Part, Axes]:
    if Manifest.read(folder).style is None:
        return {}
    arrays = safetensors.numpy.load_file(folder / "axes.safetensors")
    return {
        part: Axes(*(arrays[f"{part}.{name}"] for name in ("mean", "components", "shares"))) for part in PARTS
    }
