"""What each family of packs is built from. No other code asks which family a pack is of."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from torch import nn

from afs_models.methods import Guide
from afs_models.networks.compact_encoder import Heads
from afs_models.networks.compact_encoder_v1 import CompactEncoderV1
from afs_models.networks.generator import Generator
from afs_models.networks.hires import NarrowHiRes, PublishedHiRes
from afs_models.networks.mobile_stylegan import MobileStyleGan
from afs_models.networks.psp import E4e, Psp
from afs_models.networks.stylegan2 import StyleGan2
from afs_models.packs import downloads
from afs_models.packs.manifest import Family
from afs_models.rendering.hires import HiResRenderer, NarrowHiResRenderer, PublishedHiResRenderer


@dataclass(frozen=True)
class Blueprint:
    """The defaults are those of the published networks."""

    encoder: Callable[[], nn.Module]
    compositor: Literal["mesh", "parsed frame", "frame"]
    generator: Callable[[], Generator] = StyleGan2
    hires: Callable[[Guide], NarrowHiRes | PublishedHiRes] = lambda guide: PublishedHiRes()
    hires_renderer: type[HiResRenderer[Any]] = PublishedHiResRenderer
    encoder_files: dict[str, str] = field(default_factory=lambda: {"": "encoder"})  # by their keys' prefix
    encoder_reads_mesh: bool = False  # pSp and e4e take any crop as it is
    downloaded: dict[str, Callable[[Path], Path]] = field(default_factory=dict)  # files outside the pack
    exact_encoder: bool = False  # always in float32, as `h` reads its identity row to many digits
    has_preview: bool = False  # heads that render small faces quickly


_COMPACT = Blueprint(
    Heads,  # to which the pack adds its identity network
    compositor="mesh",
    generator=MobileStyleGan,
    hires=lambda guide: NarrowHiRes(pictures=guide == "pictures"),
    hires_renderer=NarrowHiResRenderer,
    encoder_reads_mesh=True,
    downloaded={"generator": downloads.mobile_stylegan},
    exact_encoder=True,
    has_preview=True,
)
# By family and the version of its encoder.
BLUEPRINTS: dict[tuple[Family, int], Blueprint] = {
    ("compact", 1): replace(
        _COMPACT, encoder=CompactEncoderV1, encoder_files={"": "encoder", "recogniser.": "recogniser"}
    ),
    ("compact", 2): _COMPACT,
    ("paper", 1): Blueprint(E4e, compositor="parsed frame"),
    ("hires", 1): Blueprint(Psp, compositor="frame"),
}
