"""Whatever a caller passes as a face, as the API's messages."""

import inspect
import io
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import IO, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from afs.api import wire
from afs.sdk.results import Detection, Face, Result, StoredFace
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.arithmetic import Move, NamedMove
from afs_models.errors import BadImageError, InvalidInputError, naming
from afs_models.latent import Latent
from afs_models.media.frames import refuse_several_frames
from afs_models.media.photo import Photo, readable

STORED = "face:"  # before an id, where a path could stand

PhotoLike: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | Image.Image | NDArray[Any] | Result
Choice: TypeAlias = int | Literal["all"] | Detection | Face | tuple[float, ...] | PhotoLike | None


@dataclass(frozen=True)
class Pick:
    """A face in a photo of several.

    `face` is one that `detect` gave, a rank by size from 0, a box `(left, top, right, bottom)`, a point
    `(x, y)`, a photo of the person, or "all".
    """

    photo: PhotoLike
    face: Choice


FaceLike: TypeAlias = PhotoLike | Pick | Latent | Face | StoredFace
Weighted: TypeAlias = FaceLike | Iterable[FaceLike | tuple[FaceLike, float]]


def message(face: FaceLike, role: str, choice: Choice = None) -> pb.Input:
    if isinstance(face, Pick):
        return message(face.photo, role, choice if face.face is None else face.face)
    with naming(label := _label(face, role)):
        result = _kind(face)
        result.label = label
        if choice is not None and not result.HasField("image"):
            raise InvalidInputError("a face can be chosen only in a photo")
    if _is_all(choice):
        result.all_faces = True
    elif choice is not None:
        result.MergeFrom(pb.Input(**_one_face(choice)))
    return result


def assignments(pairs: Iterable[tuple[FaceLike, Choice]]) -> list[pb.Assignment]:
    limits.at_most(len(pairs := list(pairs)), limits.FACES, "faces")
    if any(
        not isinstance(pair, tuple | list) or len(pair) != 2 or pair[1] is None or _is_all(pair[1])
        for pair in pairs
    ):
        raise InvalidInputError("give pairs of a source and the one face that it goes on")
    return [
        pb.Assignment(source=message(source, f"source {n}"), **_one_face(face))
        for n, (source, face) in enumerate(pairs, 1)
    ]


def listed(faces: Any) -> list[Any]:
    """A face alone counts as a list of one."""
    alone = isinstance(faces, str | bytes | bytearray | np.ndarray) or hasattr(faces, "read")
    return [faces] if alone or not isinstance(faces, Iterable) else list(faces)


def weighted(faces: Weighted, role: str) -> list[pb.WeightedInput]:
    limits.at_most(len(terms := listed(faces)), limits.TERMS, f"{role} inputs")
    pairs = (term if isinstance(term, tuple) else (term, 1) for term in terms)
    return [
        pb.WeightedInput(input=message(face, f"{role} {n + 1}"), weight=weight)
        for n, (face, weight) in enumerate(pairs)
    ]


def move(step: Move | NamedMove) -> pb.Move:
    if isinstance(step, NamedMove):
        return pb.Move(name=step.name, amount=step.amount)
    part = wire.enum_number(pb.Part.DESCRIPTOR, step.part, "a move's part")
    return pb.Move(part=part, index=whole(step.index, "a direction"), sigmas=step.sigmas)


def mask_file(mask: PhotoLike) -> bytes:
    """An array of booleans, or of floats from 0 to 1, also serves."""
    if isinstance(mask, np.ndarray) and mask.dtype != np.uint8:
        if not ((mask >= 0) & (mask <= 1)).all():
            raise InvalidInputError("a mask's values are uint8, or else from 0 to 1")
        mask = np.rint(255 * mask.astype(np.float32)).astype(np.uint8)
    return _image_file(mask, "the mask")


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


def _label(face: object, role: str) -> str:
    name = getattr(face, "name", None) if isinstance(face, io.IOBase) else face
    # A name that is not valid UTF-8 must not stop its file from being read.
    return os.fsencode(name).decode(errors="replace") if isinstance(name, str | os.PathLike) else role


def _is_all(choice: Choice) -> bool:
    return isinstance(choice, str) and choice == "all"


def _one_face(choice: Any) -> dict[str, Any]:
    """The field that chooses it."""
    if isinstance(choice, int | np.integer):
        return {"face_index": whole(int(choice), "a face's index")}
    if isinstance(choice, Detection | Face):
        return _place(choice.box)
    if isinstance(choice, tuple | list) or getattr(choice, "ndim", None) == 1:
        return _place(choice)
    return {"reference": _image_file(choice, "reference")}


def _place(numbers: Sequence[float]) -> dict[str, Any]:
    """Another detector's box may have fractions, and may reach beyond the photo."""
    if len(numbers) not in (2, 4) or not all(isinstance(n, Real) and abs(n) < 2**31 for n in numbers):
        raise InvalidInputError("a face's place is a point (x, y), or a box (left, top, right, bottom)")
    if len(numbers) == 2:
        return {"face_point": pb.Point(x=numbers[0], y=numbers[1])}
    return {"face_box": wire.box_message([max(round(float(n)), 0) for n in numbers])}


def _image_file(photo: PhotoLike, role: str) -> bytes:
    given = message(photo, role)
    if not given.HasField("image"):
        raise InvalidInputError(f"{given.label}: this must be a picture, not a latent or a stored face")
    if not (data := given.image):
        raise BadImageError(f"{given.label}: the file is empty")
    return data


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
        case np.ndarray() if face.ndim == 3 or face.dtype == np.uint8:
            return _kind(_as_image(face))
        case np.ndarray():
            return _kind(Latent(face.astype(np.float32)))
        case _ if hasattr(face, "read"):
            return _kind(_contents(face))
    raise InvalidInputError(
        f"give a path, bytes, open file, PIL image, array, stored face or latent, not {type(face).__name__}"
    )


def _read(path: Path) -> bytes:
    try:
        limits.at_most(path.stat().st_size, limits.PHOTO_BYTES, "bytes")
        with path.open("rb") as file:
            return file.read(limits.PHOTO_BYTES + 1) if not path.is_file() else file.read()
    except OSError as error:
        raise InvalidInputError(f"cannot read the file ({error.strerror})") from error


def _contents(file: Any) -> bytes:
    """From its start if it can seek, so that one file serves several calls. It is left open."""
    if isinstance(file, io.TextIOBase) or inspect.iscoroutinefunction(file.read):
        raise InvalidInputError('give a blocking file that is open in binary mode ("rb"), or its bytes')
    data = bytearray()
    try:
        if hasattr(file, "seekable") and file.seekable():
            file.seek(0)
        while len(data) <= limits.PHOTO_BYTES and (chunk := file.read(2**20)):
            data += chunk
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"cannot read the file ({error})") from error
    return bytes(data)


def _as_image(array: NDArray[Any]) -> Image.Image:
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,), (4,)) or not array.size:
        raise InvalidInputError(
            f"a photo's array is uint8 of (height, width, 3) in RGB order, not {array.dtype} of {array.shape}"
        )
    return Image.fromarray(array)


def _as_png(image: Image.Image) -> bytes:
    limits.at_most(image.width * image.height, limits.PIXELS, "pixels")
    with readable():
        with suppress(ValueError):  # its file was closed, so the frame that was loaded is all that there is
            refuse_several_frames(image)
        photo = Photo.of(ImageOps.exif_transpose(image))
    file = io.BytesIO()
    small = photo.pixels.nbytes < 2**24  # and so quicker to send than to compress
    photo.image().save(
        file, "png", compress_level=0 if small else 1, icc_profile=photo.profile, dpi=photo.dpi
    )
    return file.getvalue()
