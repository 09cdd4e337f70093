"""What the pipeline and the store give, as the API's messages."""

from afs.api import wire
from afs.storage.faces import FaceRecord
from afs.v1 import face_swap_pb2 as pb
from afs_models.geometry.square import Box
from afs_models.latent import Latent
from afs_models.stages.jobs import Synthesised


def _box(box: Box) -> pb.Box:
    left, top, right, bottom = box
    return pb.Box(left=left, top=top, right=right, bottom=bottom)


def face(index: int, box: Box, latent: Latent, likeness: float | None = None) -> pb.Face:
    return pb.Face(index=index, box=_box(box), likeness=likeness, latent=wire.latent_message(latent))


def result(synthesised: Synthesised) -> pb.Result:
    picture = synthesised.picture
    assert picture, "every operation that replies asks for a picture"
    return pb.Result(
        image=picture.data,
        format=wire.FORMATS[picture.format],
        source_type=picture.source_type,
        signed=picture.signed,
        faces=[face(f.index, f.box, f.latent, f.likeness) for f in synthesised.faces],
        matte=synthesised.matte_png,
        blurred=map(_box, synthesised.blurred),
    )


def stored_face(record: FaceRecord) -> pb.StoredFace:
    return pb.StoredFace(
        id=record.id,
        display_name=record.name,
        latent=wire.latent_message(Latent.from_bytes(record.latent)),
        create_time=record.created,
        expire_time=record.expires,
    )
