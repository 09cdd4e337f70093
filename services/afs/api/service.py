"""The API's methods: messages in, the pipeline and the store between, messages out.

The gateway and the in-process engine both call this, so they cannot disagree.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeVar

from afs.api import replies, wire
from afs.api.options import to_keywords
from afs.storage.faces import Faces
from afs.v1 import face_swap_pb2 as pb
from afs_models import limits
from afs_models.arithmetic import Axes, Part
from afs_models.errors import InvalidInputError, naming
from afs_models.faces.choose import Place
from afs_models.faces.detection import THRESHOLD
from afs_models.latent import Latent
from afs_models.media.source import PhotoFile, PhotoSource
from afs_models.operations.admission import Input, LatentInput, PhotoInput
from afs_models.operations.anonymize import Policy, anonymize
from afs_models.operations.averaging import average
from afs_models.operations.disguises import Alias
from afs_models.operations.options import Options
from afs_models.operations.pipeline import Pipeline, Weighted
from afs_models.packs.directions import named_directions
from afs_models.packs.manifest import Manifest
from afs_models.stages.jobs import Sample

PAGE, LARGEST_PAGE = 50, 100
LONGEST_LABEL = 300
LONGEST_LIFE = 100 * 365 * 86400  # seconds
T = TypeVar("T")


class Blocking(Protocol):
    """Runs a call that waits on the store."""

    def __call__(self, call: Callable[[], T], /) -> Awaitable[T]: ...


@dataclass(frozen=True)
class Service:
    """The API as one tenant sees it."""

    tenant: str
    pipeline: Pipeline
    manifest: Manifest
    axes: dict[Part, Axes]
    faces: Faces
    blocking: Blocking

    async def Swap(self, request: pb.SwapRequest) -> pb.SwapResponse:
        source, target = (
            await self.input_of(request.source, "source"),
            await self.input_of(request.target, "target"),
        )
        result = await self.pipeline.mix([(source, 1)], [(target, 1)], _options(request.options))
        return pb.SwapResponse(result=replies.result(result))

    async def SwapMany(self, request: pb.SwapManyRequest) -> pb.SwapManyResponse:
        limits.at_most(len(request.assignments), limits.FACES, "faces")
        target, sources, choices = await self._photo(request.target, "target"), [], []
        for n, assignment in enumerate(request.assignments, 1):
            sources.append(await self.input_of(assignment.source, f"source {n}"))
            if (choice := _choice(assignment, f"source {n}")) is None:
                raise InvalidInputError(f"source {n} needs a face: a rank, a box, a point or a photo")
            choices.append(choice)
        if not sources or target.choice is not None:
            raise InvalidInputError(
                "give one source or more, and choose a face with each, not with the target"
            )
        result = await self.pipeline.swap_many(
            sources, replace(target, choice=choices), _options(request.options)
        )
        return pb.SwapManyResponse(result=replies.result(result))

    async def Mix(self, request: pb.MixRequest) -> pb.MixResponse:
        identities = await self._weighted(request.identities, "identity")
        styles = await self._weighted(request.styles, "style")
        result = await self.pipeline.mix(identities, styles, _options(request.options))
        return pb.MixResponse(result=replies.result(result))

    async def Chain(self, request: pb.ChainRequest) -> AsyncIterator[pb.ChainResponse]:
        limits.at_most(len(request.targets), limits.CHAIN, "targets")
        source = await self.input_of(request.source, "source")
        targets = [await self.input_of(face, f"target {n + 1}") for n, face in enumerate(request.targets)]
        async for result in self.pipeline.chain(source, targets, _options(request.options)):
            yield pb.ChainResponse(result=replies.result(result))

    async def Decompose(self, request: pb.DecomposeRequest) -> pb.DecomposeResponse:
        parts = await self.pipeline.decompose(await self.input_of(request.input), _options(request.options))
        whole, identity, style = map(replies.result, parts)
        return pb.DecomposeResponse(reconstruction=whole, identity=identity, style=style)

    async def Edit(self, request: pb.EditRequest) -> pb.EditResponse:
        moves = list(map(wire.move_of, request.moves))
        result = await self.pipeline.edit(
            await self.input_of(request.input), moves, _options(request.options)
        )
        return pb.EditResponse(result=replies.result(result))

    async def Invert(self, request: pb.InvertRequest) -> pb.InvertResponse:
        faces = await self.pipeline.invert(await self._photo(request.input), request.aligned)
        return pb.InvertResponse(faces=[replies.face(f.index, f.box, f.latent) for f in faces])

    async def Detect(self, request: pb.DetectRequest) -> pb.DetectResponse:
        photo = (await self._photo(request.input)).photo
        faces = await self.pipeline.detect(photo, _optional(request, "threshold", THRESHOLD))
        return pb.DetectResponse(faces=map(replies.detection, faces))

    async def Sample(self, request: pb.SampleRequest) -> pb.SampleResponse:
        sample = Sample(request.seed, _optional(request, "truncation", Sample.truncation))
        result = await self.pipeline.sample(sample, _options(request.options))
        return pb.SampleResponse(result=replies.result(result))

    async def Anonymize(self, request: pb.AnonymizeRequest) -> pb.AnonymizeResponse:
        known = aliases_of(request.aliases)
        photo, policy = (await self._photo(request.input)).photo, await self.policy_of(request)
        (options := _options(request.options)).need_whole("anonymising")
        result, new = await anonymize(self.pipeline.admission, photo, known, policy, options)
        return pb.AnonymizeResponse(result=replies.result(result), new_aliases=map(replies.alias, new))

    async def ListDirections(self, request: pb.ListDirectionsRequest) -> pb.ListDirectionsResponse:
        return pb.ListDirectionsResponse(
            directions=[
                pb.Direction(
                    part=wire.enum_number(pb.Part.DESCRIPTOR, part, "a part"), index=index, share=share
                )
                for part, axes in self.axes.items()
                for index, share in enumerate(axes.shares)
            ],
            named_directions=[pb.NamedDirection(**asdict(d)) for d in named_directions(self.pipeline.space)],
        )

    async def GetPack(self, request: pb.GetPackRequest) -> pb.GetPackResponse:
        pack = pb.Pack(
            family=self.manifest.family,
            methods=[
                wire.enum_number(pb.Method.DESCRIPTOR, name, "a method") for name in self.manifest.methods
            ],
            needs_landmarks=self.manifest.needs_landmarks,
        )
        return pb.GetPackResponse(pack=pack)

    async def CreateFace(self, request: pb.CreateFaceRequest) -> pb.CreateFaceResponse:
        limits.at_most(len(request.inputs), limits.TERMS, "photos of one person")
        if request.inputs and request.HasField("input"):
            raise InvalidInputError("give input or inputs, not both")
        photos = [await self.input_of(face, f"photo {n + 1}") for n, face in enumerate(request.inputs)]
        photos = photos or [await self.input_of(request.input)]
        latent, warnings = await average(self.pipeline.admission, photos, request.aligned)
        limits.at_most(abs(request.ttl.seconds), LONGEST_LIFE, "seconds to live")
        ttl = request.ttl.ToTimedelta() if request.HasField("ttl") else None
        create = partial(
            self.faces.create, self.tenant, latent, request.display_name, ttl, request.request_id
        )
        return pb.CreateFaceResponse(face=replies.stored_face(await self.blocking(create)), warnings=warnings)

    async def GetFace(self, request: pb.GetFaceRequest) -> pb.GetFaceResponse:
        record = await self.blocking(partial(self.faces.get, self.tenant, request.id))
        return pb.GetFaceResponse(face=replies.stored_face(record))

    async def ListFaces(self, request: pb.ListFacesRequest) -> pb.ListFacesResponse:
        if request.page_size < 0:
            raise InvalidInputError("the page size must not be negative")
        size = min(request.page_size or PAGE, LARGEST_PAGE)
        records, token = await self.blocking(partial(self.faces.page, self.tenant, size, request.page_token))
        return pb.ListFacesResponse(faces=map(replies.stored_face, records), next_page_token=token)

    async def DeleteFace(self, request: pb.DeleteFaceRequest) -> pb.DeleteFaceResponse:
        await self.blocking(partial(self.faces.delete, self.tenant, request.id))
        return pb.DeleteFaceResponse()

    async def policy_of(self, request: pb.AnonymizeRequest | pb.AnonymizeVideoConfig) -> Policy:
        limits.at_most(len(request.keep), limits.TERMS, "people to keep")
        return Policy(
            wire.enum_name(pb.Mode.DESCRIPTOR, request.mode or pb.MODE_SWAP, "the mode"),
            [await self.input_of(face, f"keep {n + 1}") for n, face in enumerate(request.keep)],
            list(map(wire.box_of, request.boxes)),
            _optional(request, "threshold", THRESHOLD),
        )

    async def _weighted(self, messages: Sequence[pb.WeightedInput], role: str) -> Weighted:
        limits.at_most(len(messages), limits.TERMS, f"{role} inputs")
        return [
            (await self.input_of(message.input, f"{role} {n + 1}"), _optional(message, "weight", 1))
            for n, message in enumerate(messages)
        ]

    async def _photo(self, message: pb.Input, role: str = "input") -> PhotoInput:
        if not isinstance(photo := await self.input_of(message, role), PhotoInput):
            raise InvalidInputError(f"{photo.label}: this call needs a photo, not a latent")
        return photo

    async def input_of(self, message: pb.Input, role: str = "input") -> Input:
        label = label_of(message.label, role)
        with naming(label):
            match message.WhichOneof("kind"):
                case "image":
                    return _photo_input(message, label)
                case "latent":
                    return LatentInput(wire.latent_of(message.latent), label)
                case "face_id":
                    record = await self.blocking(partial(self.faces.get, self.tenant, message.face_id))
                    return LatentInput(Latent.from_bytes(record.latent), label)
            raise InvalidInputError("give an image, a latent or a stored face's id")


def label_of(text: str, role: str) -> str:
    return "".join(filter(str.isprintable, text[-LONGEST_LABEL:])) or role


def aliases_of(messages: Sequence[pb.Alias]) -> list[Alias]:
    limits.at_most(len(messages), limits.ALIASES, "aliases")
    return [Alias(wire.embedding(a.person, a.recogniser, "an alias's person"), a.seed) for a in messages]


def _photo_input(message: pb.Input, label: str) -> PhotoInput:
    file = PhotoFile(message.image, label)
    limits.at_most(len(file.data), limits.PHOTO_BYTES, "bytes")
    return PhotoInput(file, "all" if message.all_faces else _choice(message, label))


def _choice(message: pb.Input | pb.Assignment, label: str) -> Place | PhotoSource | None:
    match message.WhichOneof("choice"):
        case "face_index":
            return message.face_index
        case "face_box":
            box = message.face_box
            if box.left >= box.right or box.top >= box.bottom:
                raise InvalidInputError(
                    "a face's box is its left, top, right and bottom, and must not be empty"
                )
            return wire.box_of(box)
        case "face_point":
            return complex(message.face_point.x, message.face_point.y)
        case "reference":
            limits.at_most(len(reference := message.reference), limits.PHOTO_BYTES, "bytes")
            return PhotoFile(reference, f"the reference for {label}")
    return None


def _optional(message: Any, field: str, default: float) -> float:
    return getattr(message, field) if message.HasField(field) else default


def _options(message: pb.Options) -> Options:
    return Options(**to_keywords(message))
