"""A decoded photo: upright, 8 bits deep, with what must survive a swap."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from afs_models import limits
from afs_models.errors import BadImageError, InvalidInputError, LimitError
from afs_models.media.colour import Nclx
from afs_models.media.frames import has_several_frames, refuse_several_frames
from afs_models.media.jpeg import Compression, with_end_marker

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
AVIF_COLOUR = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)  # a box that Pillow does not report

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
    except (
        OSError,
        ValueError,
        TypeError,
        SyntaxError,
        EOFError,
        RuntimeError,
        ImageCms.PyCMSError,
    ) as error:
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


def is_multi_frame(data: bytes) -> bool:
    """Whether decoding would refuse it as an animation, or as several pages."""
    with suppress(InvalidInputError), readable(), _opened(data) as image:
        return has_several_frames(image)
    return False


def _loaded(data: bytes) -> Image.Image:
    image = _opened(data)
    refuse_several_frames(image)
    if image.format == "AVIF" and (codes := AVIF_COLOUR.search(data.partition(b"mdat")[0])):
        image.info["nclx_profile"] = {
            "color_primaries": ord(codes[1]),
            "transfer_characteristics": ord(codes[2]),
        }
    if image.format == "TIFF":  # which would be turned as it loads, before its orientation is read
        return image
    try:
        image.load()
    except OSError:
        if image.format != "JPEG" or (whole := with_end_marker(data)) is None:
            raise
        return whole
    return image


def _nclx(image: Image.Image) -> Nclx | None:
    codes = None if image.info.get("icc_profile") else image.info.get("nclx_profile")
    return Nclx(codes["color_primaries"], codes["transfer_characteristics"]) if codes else None


def _dpi(image: Image.Image) -> tuple[float, float] | None:
    """Rounded, as PNG counts by the metre. A TIFF with no resolution gives 1."""
    with suppress(KeyError, TypeError, ValueError):
        across, down = (round(float(dots), 1) for dots in image.info["dpi"])
        if 1 < across < 2**16 - 1 and 1 < down < 2**16 - 1:
            return across, down
    return None


@dataclass(frozen=True)
class Photo:
    pixels: NDArray[np.uint8] = field(repr=False)  # (height, width, 3), RGB
    alpha: Image.Image | None = None
    grey: bool = False
    profile: bytes | None = field(default=None, repr=False)
    compression: Compression = field(default_factory=Compression, repr=False)
    dpi: tuple[float, float] | None = None

    @classmethod
    def decode(cls, data: bytes) -> "Photo":
        with readable():
            image = _loaded(data)
            sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            ImageOps.exif_transpose(image, in_place=True)
            if sideways and (dpi := _dpi(image)):
                image.info["dpi"] = dpi[::-1]
            if image.format == "HEIF" and image.mode[:3] == "RGB" and (nclx := _nclx(image)) and nclx.is_hdr:
                # Pillow keeps 8 of its bits, which would show as bands once they are stretched.
                deep = pillow_heif.open_heif(data, convert_hdr_to_8bit=False)
                return cls.of(image, np.asarray(deep)[..., :3])
            return cls.of(image)

    @classmethod
    def of(cls, image: Image.Image, hdr_signal: NDArray[np.uint16] | None = None) -> "Photo":
        compression, dpi, nclx = Compression.of(image), _dpi(image), _nclx(image)
        profile = None if image.mode == "LAB" else image.info.get("icc_profile")  # `convert` gives sRGB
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
        if nclx and nclx.is_hdr:
            pixels = nclx.tone_mapped(pixels if hdr_signal is None else hdr_signal)
        return cls(pixels, alpha, grey, nclx.profile if nclx and not grey else profile, compression, dpi)

    @property
    def lossy(self) -> bool:
        """Whether it came from a JPEG."""
        return bool(self.compression.quantization)

    @property
    def is_transparent(self) -> bool:
        return self.alpha is not None and self.alpha.getextrema() != (255, 255)

    def compressed_by(self, compression: Compression) -> "Photo":
        return replace(self, compression=compression)

    def showing(self, pixels: NDArray[np.uint8]) -> "Photo":
        return replace(self, pixels=pixels)

    def image(self) -> Image.Image:
        image = Image.fromarray(self.pixels)
        image = image.convert("L") if self.grey else image
        if self.alpha:
            image.putalpha(self.alpha)
        return image
