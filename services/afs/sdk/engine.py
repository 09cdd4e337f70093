"""The Python interface, the same in this process and over gRPC."""

import copy
import secrets
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Self, TypedDict, Unpack

from numpy.typing import ArrayLike

from afs.api import wire
from afs.api.options import to_message
from afs.sdk import inputs
from afs.sdk.inputs import Choice, FaceLike, PhotoLike, Weighted
from afs.sdk.results import Decomposition, Detection, Direction, Face, Result, StoredFace
from afs.v1 import face_swap_pb2 as pb
from afs_models.arithmetic import Move
from afs_models.errors import AfsError, InvalidInputError
from afs_models.latent import Latent
from afs_models.media.credentials import Credentials
from afs_models.media.encode import Format
from afs_models.methods import Method, Mode


class OptionKeywords(TypedDict, total=False):
    """The proto's Options, for type checkers."""

    format: Format | None  # lossless by default; name the one that you will save, to encode once
    aligned: bool  # photos are FFHQ or CelebA-HQ crops, to be taken as they are
    composite: bool  # False gives the generator's whole frame
    matte: bool
    identity_scale: float
    style_scale: float
    method: Method
    landmarks: ArrayLike | None  # for the published HiRes: the source's and the target's, each (106, 2)


@dataclass
class Cast:
    """Who each person has become, across the photos of one run of `anonymize`."""

    aliases: list[pb.Alias] = field(default_factory=list, repr=False)
    lock: threading.Lock = field(default_factory=threading.Lock, repr=False)


def policy_message(
    mode: Mode, keep: FaceLike | Iterable[FaceLike], boxes: Iterable[Sequence[int]], threshold: float | None
) -> pb.AnonymizeRequest:
    return pb.AnonymizeRequest(
        mode=wire.enum_number(pb.Mode.DESCRIPTOR, mode, "the mode"),
        keep=[term.input for term in inputs.weighted(keep, "keep")],
        boxes=map(wire.box_message, boxes),
        threshold=threshold,
    )


class Engine(ABC):
    """Each face is a path, bytes, a PIL image, a `Pick`, a stored face or a latent.

    Calls block, may come from several threads, and raise `AfsError`.
    """

    _lossless: Format
    credentials: Credentials | None = None

    @abstractmethod
    def _call(self, method: str, request: Any) -> Any: ...

    @abstractmethod
    def _stream(self, method: str, request: Any) -> Iterator[Any]: ...

    def close(self) -> None:  # noqa: B027 (only a connection has anything to close)
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def swap(
        self, source: FaceLike, target: FaceLike, *, face: Choice = None, **options: Unpack[OptionKeywords]
    ) -> Result:
        """Put the source's identity on the target's largest face, or on `face` (see `Pick`)."""
        request = pb.SwapRequest(
            source=inputs.message(source, "source"),
            target=inputs.message(target, "target", face),
            options=self._options(**options),
        )
        return self._result(self._call("Swap", request).result)

    def mix(self, identities: Weighted, styles: Weighted, **options: Unpack[OptionKeywords]) -> Result:
        """Eq. 5. Each side is a list of faces or of `(face, weight)` pairs."""
        request = pb.MixRequest(
            identities=inputs.weighted(identities, "identity"),
            styles=inputs.weighted(styles, "style"),
            options=self._options(**options),
        )
        return self._result(self._call("Mix", request).result)

    def chain(
        self, source: FaceLike, targets: Iterable[FaceLike], **options: Unpack[OptionKeywords]
    ) -> Iterator[Result]:
        """Swap onto each target in turn, from the last result, and yield each as it is made."""
        request = pb.ChainRequest(
            source=inputs.message(source, "source"),
            targets=[inputs.message(face, f"target {n + 1}") for n, face in enumerate(targets)],
            options=self._options(**options),
        )
        return (self._result(response.result) for response in self._stream("Chain", request))

    def decompose(self, face: FaceLike, **options: Unpack[OptionKeywords]) -> Decomposition:
        request = pb.DecomposeRequest(input=inputs.message(face, "input"), options=self._options(**options))
        parts = self._call("Decompose", request)
        return Decomposition(*map(self._result, (parts.reconstruction, parts.identity, parts.style)))

    def edit(self, face: FaceLike, moves: Iterable[Move] = (), **options: Unpack[OptionKeywords]) -> Result:
        """Move along `directions`, as in `edit(face, [Move("style", 0, 1.5)])`."""
        steps = [
            pb.Move(
                part=wire.enum_number(pb.Part.DESCRIPTOR, move.part, "a move's part"),
                index=inputs.whole(move.index, "a direction"),
                sigmas=move.sigmas,
            )
            for move in moves
        ]
        request = pb.EditRequest(
            input=inputs.message(face, "input"), moves=steps, options=self._options(**options)
        )
        return self._result(self._call("Edit", request).result)

    def directions(self) -> list[Direction]:
        found = self._call("ListDirections", pb.ListDirectionsRequest()).directions
        return [
            Direction(wire.enum_name(pb.Part.DESCRIPTOR, d.part, "a part"), d.index, d.share) for d in found
        ]

    def detect(self, photo: PhotoLike, *, threshold: float | None = None) -> list[Detection]:
        """Every face, largest first, and `[]` for none. Each serves as `face=` for the same photo."""
        request = pb.DetectRequest(input=inputs.message(photo, "photo"), threshold=threshold)
        return [Detection.of(face) for face in self._call("Detect", request).faces]

    def find(self, photo: PhotoLike, *, face: Choice = "all", aligned: bool = False) -> list[Face]:
        """The faces that can be swapped, largest first, each with its box and latent."""
        request = pb.InvertRequest(input=inputs.message(photo, "photo", face), aligned=aligned)
        return [Face.of(found) for found in self._call("Invert", request).faces]

    def invert(self, photo: PhotoLike, *, face: Choice = None, aligned: bool = False) -> Latent:
        return self.find(photo, face=face, aligned=aligned)[0].latent

    def sample(self, seed: int, truncation: float | None = None, **options: Unpack[OptionKeywords]) -> Result:
        """A face that does not exist. A lower `truncation` (0.7 by default) is more ordinary."""
        request = pb.SampleRequest(
            seed=inputs.whole(seed, "a seed"), truncation=truncation, options=self._options(**options)
        )
        return self._result(self._call("Sample", request).result)

    def anonymize(
        self,
        photo: PhotoLike,
        cast: Cast | None = None,
        *,
        mode: Mode = "swap",
        keep: FaceLike | Iterable[FaceLike] = (),
        boxes: Iterable[Sequence[int]] = (),
        threshold: float | None = None,
        **options: Unpack[OptionKeywords],
    ) -> Result:
        """Replace or hide every face but those of the people to `keep`, and hide `boxes` too.

        With one `Cast` for many photos, each person keeps one new identity.
        """
        request = policy_message(mode, keep, boxes, threshold)
        request.input.CopyFrom(inputs.message(photo, "photo"))
        request.options.CopyFrom(self._options(**options))
        cast = cast or Cast()
        with cast.lock:
            request.aliases.extend(cast.aliases)
            response = self._call("Anonymize", request)
            # Copies, because a part of a message would keep its whole picture alive.
            cast.aliases += map(copy.deepcopy, response.new_aliases)
        if not response.result.report and (mode != "swap" or request.keep or request.boxes or threshold):
            raise AfsError("the server is too old to take a mode, keep, boxes or threshold; upgrade it")
        return self._result(response.result)

    def swap_video(self, *args: Any, **keywords: Any) -> Any:
        raise InvalidInputError("a server takes no videos; use afs.load() for them")

    def anonymize_video(self, *args: Any, **keywords: Any) -> Any:
        return Engine.swap_video(self)

    def create_face(
        self,
        face: FaceLike,
        name: str = "",
        *,
        ttl: timedelta | None = None,
        aligned: bool = False,
        request_id: str | None = None,
    ) -> StoredFace:
        """Invert once and keep the latent. Calls with one `request_id` make one face."""
        request = pb.CreateFaceRequest(
            input=inputs.message(face, "input"),
            display_name=name,
            ttl=ttl,
            aligned=aligned,
            request_id=request_id or secrets.token_hex(16),
        )
        return StoredFace.of(self._call("CreateFace", request).face)

    def get_face(self, id: str) -> StoredFace:
        return StoredFace.of(self._call("GetFace", pb.GetFaceRequest(id=id.removeprefix(inputs.STORED))).face)

    def list_faces(self, page_size: int = 0) -> Iterator[StoredFace]:
        request = pb.ListFacesRequest(page_size=page_size)
        while True:
            page = self._call("ListFaces", request)
            yield from map(StoredFace.of, page.faces)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def delete_face(self, face: StoredFace | str) -> None:
        id = face.id if isinstance(face, StoredFace) else face.removeprefix(inputs.STORED)
        self._call("DeleteFace", pb.DeleteFaceRequest(id=id))

    def _result(self, message: pb.Result) -> Result:
        return Result(message, self.credentials)

    def _options(self, **options: Unpack[OptionKeywords]) -> pb.Options:
        return to_message(**options | {"format": options.get("format") or self._lossless})
