"""Tells photos and videos from other files, by their first bytes."""

import re
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from afs_models.media.encode import FORMAT_OF_SUFFIX
from afs_models.media.photo import SUFFIXES, is_multi_frame
from afs_models.methods import VIDEO_SUFFIXES

HEAD_BYTES = 1024  # enough for five packets of MPEG-TS, which has no other signature


class Kind(NamedTuple):
    medium: Literal["photo", "video", "unsupported"]
    suffixes: tuple[str, ...] = ()  # that its output may have. The first is added to a name without one


PHOTO, UNSUPPORTED = Kind("photo", tuple(FORMAT_OF_SUFFIX)), Kind("unsupported")
MP4 = Kind("video", (".mp4", ".mov", ".mkv", ".webm"))
OTHER_VIDEO = Kind("video", (".mkv", ".webm", ".mp4", ".mov"))  # Matroska takes any sound as it is
ANIMATION_SUFFIXES = {b"GIF8": ".gif", b"\x89PNG": ".png", b"RIFF": ".webp"}

# The first that matches decides.
SIGNATURES: dict[bytes, Kind | None] = {
    rb"....ftypcrx |II\*\0....CR|IIR[OS]|IIU\0|FUJIFILM": UNSUPPORTED,  # cameras' raw files
    rb"\xff\x0a|\0\0\0\x0c(JXL |jP  )|8BPS|v/1\x01": UNSUPPORTED,  # JPEG XL, JPEG 2000, PSD, EXR
    rb"0&\xb2u|FLV\x01|\0\0\x01[\xba\xb3]|\x06\x0e\+4": UNSUPPORTED,  # WMV, FLV, MPEG-PS, MXF
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|II[*+]\0|MM\0[*+]": PHOTO,
    rb"BM.{12}.\0\0\0|P[1-6]\s+[#\d]": PHOTO,  # BMP and PPM, whose two letters alone begin many a text
    rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1|avi[fs])": PHOTO,
    rb"....ftypM4[ABP] ": None,  # sound alone
    rb"....(ftyp|moov|mdat)|\0\0\0.(wide|free|skip)": MP4,
    rb"\x1aE\xdf\xa3|RIFF....AVI |(G.{187}){5}|(.{4}G.{187}){5}": OTHER_VIDEO,  # Matroska, AVI, TS, M2TS
}


def kind_of(head: bytes, name: str) -> Kind | None:
    """None for a file that is not media. One that is only named like media is damaged, and must be refused."""
    for signature, kind in SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    path = PurePosixPath(name.lower())
    if path.name.startswith("."):  # such as the `._photo.jpg` in which macOS keeps metadata
        return None
    return PHOTO if path.suffix in SUFFIXES else MP4 if path.suffix in VIDEO_SUFFIXES else None


def animation_kind(photo: bytes) -> Kind | None:
    """An animation is a video, though its first bytes are a photo's."""
    suffix = ANIMATION_SUFFIXES.get(photo[:4])
    return Kind("video", (suffix,)) if suffix and is_multi_frame(photo) else None
