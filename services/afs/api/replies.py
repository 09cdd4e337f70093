"""What the pipeline and the store give, as the API's messages."""

from afs.api import wire
from afs.storage.faces import FaceRecord
from afs.v1 import face_swap_pb2 as pb
from afs_models.geometry.square import Box
from afs_models.latent import RECOGNISER_NAME, Latent
from afs_models.operations.disguises import Alias
from afs_models.operations.outcomes import Finished, Outcome
from afs_models.stages.jobs import DetectedFace


def face(index: int, box: Box, latent: Latent, likeness: float | None = None) -> pb.Face:
    return pb.Face(
        index=index, box=wire.box_message(box), likeness=likeness, latent=wire.latent_message(latent)
    )


def detection(face: DetectedFace) -> pb.Detection:
    return pb.Detection(
        index=face.index,
        box=wire.box_message(face.box),
        score=face.detection.score,
        problem=face.problem.reason if face.problem else "",
        points=[pb.Point(x=x, y=y) for x, y in face.detection.keypoints.tolist()],
        pose=face.pose and pb.Pose(yaw=face.pose[0], pitch=face.pose[1], roll=face.pose[2]),
    )


def _outcome(outcome: Outcome) -> pb.FaceOutcome:
    action = wire.enum_number(pb.Action.DESCRIPTOR, outcome.action, "an action")
    return pb.FaceOutcome(
        index=outcome.index,
        box=wire.box_message(outcome.box),
        score=outcome.score,
        action=action,
        reason=outcome.reason,
    )


def result(finished: Finished) -> pb.Result:
    made, picture = finished.result, finished.result.picture
    assert picture, "every operation that replies asks for a file"
    return pb.Result(
        image=picture.data,
        format=wire.enum_number(pb.ImageFormat.DESCRIPTOR, picture.format, "the format"),
        source_type=picture.source_type,
        signed=picture.signed,
        faces=[face(f.index, f.box, f.latent, f.likeness) for f in made.faces],
        matte=made.matte_png,
        layer=made.layer_png,
        compression=wire.compression_message(picture.compression),
        blurred=map(wire.box_message, made.blurred),
        report=map(_outcome, finished.outcomes),
    )


def alias(known: Alias) -> pb.Alias:
    return pb.Alias(person=wire.to_bytes(known.person), seed=known.seed, recogniser=RECOGNISER_NAME)


def stored_face(record: FaceRecord) -> pb.StoredFace:
    return pb.StoredFace(
        id=record.id,
        display_name=record.name,
        latent=wire.latent_message(Latent.from_bytes(record.latent)),
        create_time=record.created,
        expire_time=record.expires,
    )
