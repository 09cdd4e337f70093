"""The Python interface. Each call is written once, as a coroutine, and the blocking engine runs those."""

import copy
import secrets
import threading
import warnings
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from itertools import starmap
from typing import Self, TypedDict, Unpack

from numpy.typing import ArrayLike

from afs.api import wire
from afs.api.options import to_message
from afs.sdk import inputs
from afs.sdk.inputs import Choice, FaceLike, PhotoLike, Weighted
from afs.sdk.results import Decomposition, Detection, Direction, Face, PackInfo, Result, StoredFace
from afs.sdk.transport import Progress, Transport, blocking, blocking_stream, finish
from afs.sdk.video import FileName, Person, VideoOptions, VideoResult, convert, swap_messages
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.arithmetic import Move, NamedDirection, NamedMove
from afs_models.errors import AfsError
from afs_models.latent import Latent
from afs_models.media.credentials import Credentials
from afs_models.media.encode import Format
from afs_models.methods import Method, Mode, Region

CAST_POLL_SECONDS = 0.01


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
    strength: float  # from the untouched target at 0 to the full swap at 1
    mask: PhotoLike | None  # of the target's size: nothing changes where it is black or transparent
    keep_regions: Region | Sequence[Region]
    layer: bool
    quality: int | None  # of a JPEG or WebP, from 1 to 100; by default a JPEG target's own


@dataclass
class Cast:
    """Who each person has become, across the photos of one run of `anonymize`."""

    aliases: list[pb.Alias] = field(default_factory=list, repr=False)
    lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    @asynccontextmanager
    async def held(self, transport: Transport) -> AsyncIterator[None]:
        """By polling, which holds up no event loop and is safe to cancel."""
        while not self.lock.acquire(blocking=False):
            await transport.sleep(CAST_POLL_SECONDS)
        try:
            yield
        finally:
            self.lock.release()


def policy_message(
    mode: Mode, keep: FaceLike | Iterable[FaceLike], boxes: Iterable[Sequence[int]], threshold: float | None
) -> pb.AnonymizeRequest:
    return pb.AnonymizeRequest(
        mode=wire.enum_number(pb.Mode.DESCRIPTOR, mode, "the mode"),
        keep=[term.input for term in inputs.weighted(keep, "keep")],
        boxes=map(wire.box_message, boxes),
        threshold=threshold,
    )


def _needs_report(request: pb.SwapRequest) -> bool:
    """Version 0.1.0 would ignore what this asks for. It is known by its results, which have no report."""
    options, placed = request.options, request.target.WhichOneof("choice") in ("face_box", "face_point")
    restrained = (
        (options.HasField("strength") and options.strength != 1) or options.mask or options.keep_regions
    )
    return bool(restrained or (placed and not options.skip_compositing))


class AsyncEngine:
    """Each face is a path, bytes, an open file, a PIL image, an array, a `Pick`, a stored face or a latent.

    Calls raise `AfsError`.
    """

    def __init__(self, transport: Transport, credentials: Credentials | None = None) -> None:
        self.transport, self.credentials = transport, credentials

    async def close(self) -> None:
        await self.transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def swap(
        self, source: FaceLike, target: FaceLike, *, face: Choice = None, **options: Unpack[OptionKeywords]
    ) -> Result:
        """Put the source's identity on the target's largest face, or on `face` (see `Pick`)."""
        request = pb.SwapRequest(
            source=await self._input(source, "source"),
            target=await self._input(target, "target", face),
            options=await self._options(options),
        )
        result = (await self.transport.call("Swap", request)).result
        if not result.report and _needs_report(request):
            raise AfsError("the server is too old to take a box, point, strength, mask or region; upgrade it")
        return self._result(result)

    async def swap_many(
        self, pairs: Iterable[tuple[FaceLike, Choice]], target: PhotoLike, **options: Unpack[OptionKeywords]
    ) -> Result:
        """Put each `(source, face)` on the target, or fail. The result's faces are in the order of the pairs."""
        request = pb.SwapManyRequest(
            assignments=await self.transport.run(partial(inputs.assignments, pairs)),
            target=await self._input(target, "target"),
            options=await self._options(options),
        )
        return self._result((await self.transport.call("SwapMany", request)).result)

    async def mix(self, identities: Weighted, styles: Weighted, **options: Unpack[OptionKeywords]) -> Result:
        """Eq. 5. Each side is a list of faces or of `(face, weight)` pairs."""
        request = pb.MixRequest(
            identities=await self.transport.run(partial(inputs.weighted, identities, "identity")),
            styles=await self.transport.run(partial(inputs.weighted, styles, "style")),
            options=await self._options(options),
        )
        return self._result((await self.transport.call("Mix", request)).result)

    async def chain(
        self, source: FaceLike, targets: Iterable[FaceLike], **options: Unpack[OptionKeywords]
    ) -> AsyncIterator[Result]:
        """Swap onto each target in turn, from the last result, and yield each as it is made."""
        request = pb.ChainRequest(
            source=await self._input(source, "source"),
            targets=[await self._input(face, f"target {n + 1}") for n, face in enumerate(targets)],
            options=await self._options(options),
        )
        async with aclosing(self.transport.stream("Chain", request)) as responses:
            async for response in responses:
                yield self._result(response.result)

    async def decompose(self, face: FaceLike, **options: Unpack[OptionKeywords]) -> Decomposition:
        request = pb.DecomposeRequest(
            input=await self._input(face, "input"), options=await self._options(options)
        )
        parts = await self.transport.call("Decompose", request)
        return Decomposition(*map(self._result, (parts.reconstruction, parts.identity, parts.style)))

    async def edit(
        self,
        face: FaceLike,
        moves: Iterable[Move | NamedMove] | Mapping[str, float] = (),
        **options: Unpack[OptionKeywords],
    ) -> Result:
        """Move along `named_directions`, as in `{"smile": 1}`, or `directions`, as in `[Move("style", 0, 1.5)]`.

        With a named move, a photo's edit is pasted into it.
        """
        steps = map(inputs.move, starmap(NamedMove, moves.items()) if isinstance(moves, Mapping) else moves)
        request = pb.EditRequest(
            input=await self._input(face, "input"), moves=steps, options=await self._options(options)
        )
        return self._result((await self.transport.call("Edit", request)).result)

    async def directions(self) -> list[Direction]:
        found = (await self.transport.call("ListDirections", pb.ListDirectionsRequest())).directions
        return [
            Direction(wire.enum_name(pb.Part.DESCRIPTOR, d.part, "a part"), d.index, d.share) for d in found
        ]

    async def named_directions(self) -> list[NamedDirection]:
        found = (await self.transport.call("ListDirections", pb.ListDirectionsRequest())).named_directions
        return [NamedDirection(d.name, d.description, d.unit, d.limit) for d in found]

    async def get_pack(self) -> PackInfo:
        """What the pack in use can do."""
        return PackInfo.of((await self.transport.call("GetPack", pb.GetPackRequest())).pack)

    async def detect(self, photo: PhotoLike, *, threshold: float | None = None) -> list[Detection]:
        """Every face, largest first, and `[]` for none. Each serves as `face=` for the same photo."""
        request = pb.DetectRequest(input=await self._input(photo, "photo"), threshold=threshold)
        return [Detection.of(face) for face in (await self.transport.call("Detect", request)).faces]

    async def find(self, photo: PhotoLike, *, face: Choice = "all", aligned: bool = False) -> list[Face]:
        """The faces that can be swapped, largest first, each with its box and latent."""
        request = pb.InvertRequest(input=await self._input(photo, "photo", face), aligned=aligned)
        return [Face.of(found) for found in (await self.transport.call("Invert", request)).faces]

    async def invert(self, photo: PhotoLike, *, face: Choice = None, aligned: bool = False) -> Latent:
        return (await self.find(photo, face=face, aligned=aligned))[0].latent

    async def sample(
        self, seed: int, truncation: float | None = None, **options: Unpack[OptionKeywords]
    ) -> Result:
        """A face that does not exist. A lower `truncation` (0.7 by default) is more ordinary."""
        request = pb.SampleRequest(
            seed=inputs.whole(seed, "a seed"), truncation=truncation, options=await self._options(options)
        )
        return self._result((await self.transport.call("Sample", request)).result)

    async def anonymize(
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
        request = await self.transport.run(partial(policy_message, mode, keep, boxes, threshold))
        request.input.CopyFrom(await self._input(photo, "photo"))
        request.options.CopyFrom(await self._options(options))
        cast = cast or Cast()
        async with cast.held(self.transport):
            request.aliases.extend(cast.aliases)
            response = await self.transport.call("Anonymize", request)
            # Copies, because a part of a message would keep its whole picture alive.
            cast.aliases += map(copy.deepcopy, response.new_aliases)
        if not response.result.report and (mode != "swap" or request.keep or request.boxes or threshold):
            raise AfsError("the server is too old to take a mode, keep, boxes or threshold; upgrade it")
        return self._result(response.result)

    async def swap_video(
        self,
        source: FaceLike | list[tuple[FaceLike, Person]],
        video: FileName,
        output: FileName,
        face: Person = None,
        *,
        progress: Progress = lambda share: None,
        **options: Unpack[VideoOptions],
    ) -> VideoResult:
        """`face` is a rank by time on screen, a photo of the person, or "all"; by default the most seen.

        For several people, `source` is a list of `(source, face)` pairs.
        """
        config = pb.SwapVideoConfig(
            swaps=await self.transport.run(partial(swap_messages, source, face)),
            options=to_message(**options),
        )
        return VideoResult.of(await convert(self.transport, config, video, output, progress))

    async def anonymize_video(
        self,
        video: FileName,
        output: FileName,
        *,
        cast: Cast | None = None,
        mode: Mode = "swap",
        keep: FaceLike | Iterable[FaceLike] = (),
        boxes: Iterable[Sequence[int]] = (),
        threshold: float | None = None,
        progress: Progress = lambda share: None,
    ) -> VideoResult:
        """As `anonymize`. Each person keeps one new identity throughout."""
        policy = await self.transport.run(partial(policy_message, mode, keep, boxes, threshold))
        config = pb.AnonymizeVideoConfig(**{field.name: value for field, value in policy.ListFields()})
        cast = cast or Cast()
        async with cast.held(self.transport):
            config.aliases.extend(cast.aliases)
            report = await convert(self.transport, config, video, output, progress)
            cast.aliases += report.new_aliases
        return VideoResult.of(report)

    async def create_face(
        self,
        face: FaceLike | Iterable[FaceLike],
        name: str = "",
        *,
        ttl: timedelta | None = None,
        aligned: bool = False,
        request_id: str | None = None,
    ) -> StoredFace:
        """Invert once and keep the latent. Calls with one `request_id` make one face.

        Several photos of one person are averaged, with a warning if they seem to show different people.
        """
        limits.at_most(len(faces := inputs.listed(face)), limits.TERMS, "photos of one person")
        photos = [await self._input(photo, f"photo {n + 1}") for n, photo in enumerate(faces)]
        request = pb.CreateFaceRequest(
            input=photos[0] if len(photos) == 1 else None,
            inputs=photos if len(photos) > 1 else None,
            display_name=name,
            ttl=ttl,
            aligned=aligned,
            request_id=request_id or secrets.token_hex(16),
        )
        response = await self.transport.call("CreateFace", request)
        for warning in response.warnings:
            warnings.warn(warning, stacklevel=2)
        return StoredFace.of(response.face, response.warnings)

    async def get_face(self, id: str) -> StoredFace:
        request = pb.GetFaceRequest(id=id.removeprefix(inputs.STORED))
        return StoredFace.of((await self.transport.call("GetFace", request)).face)

    async def list_faces(self, page_size: int = 0) -> AsyncIterator[StoredFace]:
        request = pb.ListFacesRequest(page_size=page_size)
        while True:
            page = await self.transport.call("ListFaces", request)
            for face in page.faces:
                yield StoredFace.of(face)
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def delete_face(self, face: StoredFace | str) -> None:
        id = face.id if isinstance(face, StoredFace) else face.removeprefix(inputs.STORED)
        await self.transport.call("DeleteFace", pb.DeleteFaceRequest(id=id))

    def _result(self, message: pb.Result) -> Result:
        return Result(message, self.credentials)

    async def _input(self, face: FaceLike, role: str, choice: Choice = None) -> pb.Input:
        return await self.transport.run(partial(inputs.message, face, role, choice))

    async def _options(self, options: OptionKeywords) -> pb.Options:
        format = options.get("format") or self.transport.lossless
        mask = options.get("mask")
        file = None if mask is None else await self.transport.run(partial(inputs.mask_file, mask))
        return to_message(**options | {"format": format, "mask": file})


class Engine:
    """The calls of `AsyncEngine`, over a transport that blocks. They may come from several threads."""

    def __init__(self, transport: Transport, credentials: Credentials | None = None) -> None:
        self.coroutines, self.credentials = AsyncEngine(transport, credentials), credentials

    def close(self) -> None:
        finish(self.coroutines.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    swap = blocking(AsyncEngine.swap)
    swap_many = blocking(AsyncEngine.swap_many)
    mix = blocking(AsyncEngine.mix)
    chain = blocking_stream(AsyncEngine.chain)
    decompose = blocking(AsyncEngine.decompose)
    edit = blocking(AsyncEngine.edit)
    directions = blocking(AsyncEngine.directions)
    named_directions = blocking(AsyncEngine.named_directions)
    get_pack = blocking(AsyncEngine.get_pack)
    detect = blocking(AsyncEngine.detect)
    find = blocking(AsyncEngine.find)
    invert = blocking(AsyncEngine.invert)
    sample = blocking(AsyncEngine.sample)
    anonymize = blocking(AsyncEngine.anonymize)
    swap_video = blocking(AsyncEngine.swap_video)
    anonymize_video = blocking(AsyncEngine.anonymize_video)
    create_face = blocking(AsyncEngine.create_face)
    get_face = blocking(AsyncEngine.get_face)
    list_faces = blocking_stream(AsyncEngine.list_faces)
    delete_face = blocking(AsyncEngine.delete_face)
