"""What a caller can set on an operation. The API fills it from the proto's fields, by name."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from afs_models import arithmetic, limits
from afs_models.compositing.restraint import Restraint
from afs_models.errors import InvalidInputError
from afs_models.media.encode import Format, checked_quality
from afs_models.methods import POINTS_FRAME, Method, Region
from afs_models.stages.jobs import FileOutput, Output


@dataclass(frozen=True)
class Options:
    format: Format | None = None  # by default JPEG for a JPEG target, and otherwise PNG
    aligned: bool = False
    composite: bool = True
    matte: bool = False
    identity_scale: float = 1
    style_scale: float = 1
    method: Method = "afs"
    landmarks: NDArray[np.float32] | None = field(default=None, repr=False)  # (2, 106, 2): source, target
    strength: float = 1
    mask: bytes = field(default=b"", repr=False)  # an image file
    keep_regions: Sequence[Region] = ()
    layer: bool = False
    quality: int | None = None  # by default a JPEG target's own
    arrays: bool = False  # answer in arrays and write no file; for callers inside the process

    def __post_init__(self) -> None:
        arithmetic.bounded(self.identity_scale, "the identity scale")
        arithmetic.bounded(self.style_scale, "the style scale")
        if not 0 <= self.strength <= 1:
            raise InvalidInputError(f"the strength is from 0 to 1, not {self.strength}")
        limits.at_most(len(self.mask), limits.PHOTO_BYTES, "bytes in the mask")
        if self.quality is not None:
            checked_quality(self.quality)
        if self.scaled:
            self.need_afs("scale")
        if self.landmarks is not None:
            if self.method != "hires" or not self.aligned:
                raise InvalidInputError("landmarks are for the method hires, on aligned photos")
            if not ((self.landmarks >= 0) & (self.landmarks < POINTS_FRAME)).all():
                raise InvalidInputError(f"landmarks must lie inside a frame of {POINTS_FRAME} px")

    @property
    def output(self) -> Output:
        return "arrays" if self.arrays else FileOutput(self.format, self.matte, self.layer, self.quality)

    @property
    def restraint(self) -> Restraint:
        return Restraint(self.strength, self.mask, sorted(set(self.keep_regions)))

    @property
    def scaled(self) -> bool:
        return (self.identity_scale, self.style_scale) != (1, 1)

    def need_afs(self, operation: str) -> None:
        if self.method != "afs":
            raise InvalidInputError(f"the method {self.method} cannot {operation}; use the method afs")

    def need_whole(self, operation: str) -> None:
        """For what cannot be done in part."""
        if self.restraint:
            raise InvalidInputError(f"{operation} takes no strength, mask or regions to keep")

    def need_no_photo(self) -> None:
        """For a result that is the renderer's whole frame."""
        if self.restraint or self.layer:
            raise InvalidInputError("a strength, mask, region or layer needs a photo that is pasted into")
