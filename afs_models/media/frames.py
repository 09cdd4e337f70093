"""How many pictures a file holds. A photo is one, and the others must never be dropped unseen."""

from typing import Any

from PIL import Image, ImageSequence

from afs_models.errors import SeveralFramesError

MP_ENTRIES, SUBFILE_TYPE = 0xB002, 254  # tags of MPO and of TIFF
REDUCED_OR_MASK = 0b101  # bits of a subfile type
ANIMATIONS = ("GIF", "WEBP", "PNG")


def has_several_frames(image: Any) -> bool:
    """Previews, depth maps and gain maps do not count. It reads headers alone."""
    if image.format == "MPO":
        return sum("Multi-Frame" in entry["Attribute"]["MPType"] for entry in image.mpinfo[MP_ENTRIES]) > 1
    if image.format == "TIFF" and image.is_animated:
        return _has_another_page(image)
    return getattr(image, "is_animated", False)


def refuse_several_frames(image: Image.Image) -> None:
    if has_several_frames(image):
        remedy = (
            "treat it as a video, or give one frame" if image.format in ANIMATIONS else "give one at a time"
        )
        raise SeveralFramesError(f"it has several frames or pages, and a photo has one; {remedy}")


def _has_another_page(tiff: Any) -> bool:
    shown = tiff.tell()
    try:
        return any(
            tiff.tell() != shown and not tiff.tag_v2.get(SUBFILE_TYPE, 0) & REDUCED_OR_MASK
            for _ in ImageSequence.Iterator(tiff)
        )
    finally:
        tiff.seek(shown)
