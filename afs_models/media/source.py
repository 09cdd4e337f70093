"""Where a photo's pixels come from: a file, or a caller who has them already."""

from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from afs_models.errors import naming
from afs_models.media.photo import Photo


@dataclass(frozen=True)
class PhotoFile:
    """Decoded once in a process. Between processes only the file travels, as it is far smaller."""

    data: bytes = field(repr=False)
    label: str  # what errors call it

    @property
    def photo(self) -> Photo:
        if "photo" not in vars(self):  # Python 3.11's `cached_property` would decode one file at a time
            with naming(self.label):
                vars(self)["photo"] = Photo.decode(self.data)
        return cast(Photo, vars(self)["photo"])

    @property
    def pixels(self) -> NDArray[np.uint8]:
        return self.photo.pixels

    def __reduce__(self) -> tuple[Any, ...]:
        return PhotoFile, (self.data, self.label)


@dataclass(frozen=True)
class PhotoArray:
    """Pixels that need no decoding, such as a video's frame or a render."""

    pixels: NDArray[np.uint8] = field(repr=False)  # (height, width, 3), RGB
    label: str

    @property
    def photo(self) -> Photo:
        return Photo(self.pixels)


PhotoSource = PhotoFile | PhotoArray
