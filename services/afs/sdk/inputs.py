"""Whatever a caller passes as a face, as the API's messages."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from afs.api import wire
from afs.sdk.results import Detection, Face, Result, StoredFace
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.errors import InvalidInputError, naming
from afs_models.latent import Latent
from afs_models.media.photo import Photo, readable

STORED = "face:"  # before an id, where a path could stand

PhotoLike: TypeAlias = str | os.PathLike[str] | bytes | Image.Image | Result
Choice: TypeAlias = int | Literal["all"] | Detection | Face | PhotoLike | None


@dataclass(frozen=True)
class Pick:
    """A face in a photo of several: by rank in size from 0, as `detect` gave it, by a photo of them, or "all"."""

    photo: PhotoLike
    face: Choice


FaceLike: TypeAlias = PhotoLike | Pick | Latent | Face | StoredFace | NDArray[Any]
Weighted: TypeAlias = FaceLike | Iterable[FaceLike | tuple[FaceLike, float]]


def message(face: FaceLike, role: str, choice: Choice = None) -> pb.Input:
    if isinstance(face, Pick):
        return message(face.photo, role, face.face)
    # A name that is not valid UTF-8 must not stop its file from being read.
    label = os.fsencode(face).decode(errors="replace") if isinstance(face, str | os.PathLike) else role
    with naming(label):
        result = _kind(face)
        result.label = label
        if choice is not None and not result.HasField("image"):
            raise InvalidInputError("a face can be chosen only in a photo")
    if isinstance(choice, int | np.integer):
        result.face_index = whole(int(choice), "a face's index")
    elif isinstance(choice, Detection | Face):
        result.face_box.CopyFrom(wire.box_message(choice.box))
    elif choice == "all":
        result.all_faces = True
    elif choice is not None:
        result.reference = message(choice, "reference").image
    return result


def weighted(faces: Weighted, role: str) -> list[pb.WeightedInput]:
    alone = isinstance(faces, str | bytes | np.ndarray) or not isinstance(faces, Iterable)
    terms: list[Any] = [faces] if alone else list(faces)  # type: ignore[arg-type]
    limits.at_most(len(terms), limits.TERMS, f"{role} inputs")
    pairs = (term if isinstance(term, tuple) else (term, 1) for term in terms)
    return [
        pb.WeightedInput(input=message(face, f"{role} {n + 1}"), weight=weight)
        for n, (face, weight) in enumerate(pairs)
    ]


def whole(number: int, what: str) -> int:
    if not 0 <= number < 2**32:
        raise InvalidInputError(f"{what} is from 0 to {2**32 - 1}")
    return number


def read_landmarks(path: Path) -> NDArray[np.float32]:
    with naming(str(path)):
        data = _read(path)
        try:
            return np.asarray(np.lib.format.read_array(io.BytesIO(data)), np.float32)
        except (ValueError, MemoryError):
            raise InvalidInputError("not a .npy file of numbers") from None


def _kind(face: object) -> pb.Input:
    match face:
        case StoredFace():
            return pb.Input(face_id=face.id)
        case str() if face.startswith(STORED):
            return pb.Input(face_id=face.removeprefix(STORED))
        case str() | os.PathLike():
            return _kind(_read(Path(face)))
        case bytes() | bytearray():
            limits.at_most(len(face), limits.PHOTO_BYTES, "bytes")
            data = bytes(face)
            return _kind(Latent.from_bytes(data)) if Latent.is_file(data) else pb.Input(image=data)
        case Result():
            return _kind(face.data if len(face.data) <= limits.PHOTO_BYTES else face.image)
        case Image.Image():
            return _kind(_as_png(face))
        case Face():
            return _kind(face.latent)
        case Latent():
            return pb.Input(latent=wire.latent_message(face))
        case np.ndarray():
            return _kind(Latent(face.astype(np.float32)))
    raise InvalidInputError(
        f"give a path, bytes, PIL image, stored face or latent, not {type(face).__name__}"
    )


def _read(path: Path) -> bytes:
    try:
        limits.at_most(path.stat().st_size, limits.PHOTO_BYTES, "bytes")
        with path.open("rb") as file:
            return file.read(limits.PHOTO_BYTES + 1) if not path.is_file() else file.read()
    except OSError as error:
        raise InvalidInputError(f"cannot read the file ({error.strerror})") from error


def _as_png(image: Image.Image) -> bytes:
    limits.at_most(image.width * image.height, limits.PIXELS, "pixels")
    with readable():
        photo = Photo.of(ImageOps.exif_transpose(image))
    file = io.BytesIO()
    small = photo.pixels.nbytes < 2**24  # and so quicker to send than to compress
    photo.image().save(file, "png", compress_level=0 if small else 1, icc_profile=photo.profile)
    return file.getvalue()
