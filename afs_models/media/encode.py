"""Writes pictures, each marked as synthetic. Of the input's metadata the profile and dpi go in."""

import io
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from PIL import PngImagePlugin

from afs_models.errors import InvalidInputError
from afs_models.media.jpeg import Compression
from afs_models.media.photo import Photo

Format = Literal["png", "jpeg", "webp", "tiff"]
FORMAT_OF_SUFFIX: dict[str, Format] = {
    **{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"},
    **{".webp": "webp", ".tif": "tiff", ".tiff": "tiff"},
}
LONGEST_SIDE = {"jpeg": 65500, "webp": 16383}
QUALITY = 95  # unless the caller or a JPEG target has another
FULL_COLOUR_FROM = 90  # the quality from which a JPEG's colour is not subsampled
# A table's mean step at a quality of 86. Coarser files gain much from Huffman codes of their own. Finer ones
# gain little, and a grainy one could overflow the buffer that Pillow allows for making them.
COARSE_STEP = 16

COMPOSITE = "http://cv.iptc.org/newscodes/digitalsourcetype/compositeWithTrainedAlgorithmicMedia"
GENERATED = "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreatorTool="AFS" Iptc4xmpExt:DigitalSourceType="{}"/>
</rdf:RDF></x:xmpmeta>"""
XMP_TIFF_TAG = 700


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMAT_OF_SUFFIX:
        raise InvalidInputError(f"{path}: an output's name must end in {', '.join(FORMAT_OF_SUFFIX)}")
    return FORMAT_OF_SUFFIX[path.suffix.lower()]


def checked_quality(quality: int) -> int:
    if quality not in range(1, 101):
        raise InvalidInputError(f"the quality is a whole number from 1 to 100, not {quality}")
    return int(quality)


def _jpeg_options(compression: Compression) -> dict[str, Any]:
    if tables := compression.tables:
        coarse = fmean(tables[0]) >= COARSE_STEP
        return {"qtables": tables, "subsampling": compression.subsampling or "4:2:0", "optimize": coarse}
    quality = compression.quality or QUALITY
    return {"quality": quality, "subsampling": "4:4:4" if quality >= FULL_COLOUR_FROM else "4:2:0"}


def encode(photo: Photo, format: Format, source_type: str) -> bytes:
    image, xmp = photo.image(), XMP.format(source_type)
    if max(image.size) > LONGEST_SIDE.get(format, max(image.size)):
        raise InvalidInputError(f"{format} holds at most {LONGEST_SIDE[format]} px a side; use png")
    if format == "jpeg" and photo.alpha:
        if photo.is_transparent:
            raise InvalidInputError("the picture has transparency, which jpeg cannot hold; use png")
        image = image.convert(image.mode.removesuffix("A"))
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", xmp)
    options: dict[Format, dict[str, Any]] = {
        "png": {"pnginfo": text, "compress_level": 1},
        "jpeg": {"xmp": xmp.encode(), **_jpeg_options(photo.compression)},
        "webp": {
            "xmp": xmp.encode(),
            "quality": photo.compression.quality or QUALITY,
            "method": 2,
            "exact": True,
        },
        "tiff": {"tiffinfo": {XMP_TIFF_TAG: xmp.encode()}},
    }
    resolution: dict[str, Any] = {"dpi": photo.dpi} if photo.dpi else {}
    file = io.BytesIO()
    image.save(file, format, icc_profile=photo.profile, **options[format], **resolution)
    return file.getvalue()
