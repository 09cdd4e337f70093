"""A decoded photo: upright, 8 bits deep, with what must survive a swap."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from afs_models import limits
from afs_models.errors import BadImageError, InvalidInputError, LimitError

# Named, because some of Pillow's other readers start outside programs.
READABLE = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "PPM")
SUFFIXES = frozenset(
    [
        ".jpg",
        ".jpeg",
        ".png",
        ".webp",
        ".tif",
        ".tiff",
        ".bmp",
        ".gif",
        ".avif",
        ".heic",
        ".heif",
        ".ppm",
        ".pgm",
    ]
)

# Pillow warns of large pictures and of odd metadata; we have our own limit, and drop metadata. The
# filter is set once, and for Pillow's readers alone, since `catch_warnings` is not safe between threads.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.\w+ImagePlugin")


def photos_in(folder: Path) -> list[Path]:
    """At any depth, by suffix, and without hidden files such as the `._` ones of macOS."""
    found = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    if not found:
        raise InvalidInputError(f"{folder} is not a folder with photos in it")
    return found


@contextmanager
def readable() -> Iterator[None]:
    """Turn Pillow's failures into ours."""
    try:
        yield
    except Image.DecompressionBombError as error:
        raise LimitError(f"the picture is over the limit of {limits.PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise BadImageError(f"not an image that AFS reads ({', '.join(READABLE)})") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, ImageCms.PyCMSError) as error:
        raise BadImageError(f"the image is damaged or cut short ({' '.join(str(error).split())})") from error


def _opened(data: bytes) -> Image.Image:
    """Reads the header alone."""
    if not data:
        raise BadImageError("the file is empty")
    limits.at_most(len(data), limits.PHOTO_BYTES, "bytes")
    pillow_heif.register_heif_opener()
    image = Image.open(io.BytesIO(data), formats=READABLE)
    limits.at_most(image.width * image.height, limits.PIXELS, "pixels")
    return image


def pixel_count(data: bytes) -> int:
    """How many pixels decoding would give, from the header. 0 for a file that decoding refuses."""
    with suppress(InvalidInputError), readable(), _opened(data) as image:
        return image.width * image.height
    return 0


@dataclass(frozen=True)
class Photo:
    pixels: NDArray[np.uint8] = field(repr=False)  # (height, width, 3), RGB
    alpha: Image.Image | None = None
    grey: bool = False
    profile: bytes | None = field(default=None, repr=False)
    lossy: bool = False

    @classmethod
    def decode(cls, data: bytes) -> "Photo":
        with readable():
            image = _opened(data)
            ImageOps.exif_transpose(image, in_place=True)
            return cls.of(image)

    @classmethod
    def of(cls, image: Image.Image) -> "Photo":
        lossy, profile = image.format in ("JPEG", "MPO"), image.info.get("icc_profile")
        if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        elif image.mode == "F":
            image = image.point(lambda value: value * 255).convert("L")
        elif image.mode == "CMYK" and profile:
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")
            image, profile = converted or image, None
        grey, alpha = image.mode in ("1", "L", "LA"), None
        if image.has_transparency_data:
            image = image.convert("RGBA")
            alpha = image.getchannel("A")
        pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        return cls(pixels, alpha, grey, profile, lossy)

    def showing(self, pixels: NDArray[np.uint8]) -> "Photo":
        return replace(self, pixels=pixels)

    def image(self) -> Image.Image:
        image = Image.fromarray(self.pixels)
        image = image.convert("L") if self.grey else image
        if self.alpha:
            image.putalpha(self.alpha)
        return image
