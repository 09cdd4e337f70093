"""Failures as gRPC statuses, and back."""

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc_status import rpc_status

from afs import errors
from afs_models import errors as model_errors
from afs_models.errors import AfsError

Code = grpc.StatusCode
DOMAIN = "afs"
CODES: dict[type[AfsError], Code] = {
    AfsError: Code.INTERNAL,
    model_errors.InvalidInputError: Code.INVALID_ARGUMENT,
    model_errors.BadImageError: Code.INVALID_ARGUMENT,
    model_errors.SeveralFramesError: Code.INVALID_ARGUMENT,
    model_errors.BadVideoError: Code.INVALID_ARGUMENT,
    model_errors.NoFaceError: Code.INVALID_ARGUMENT,
    model_errors.FaceTurnedError: Code.INVALID_ARGUMENT,
    model_errors.FaceCoveredError: Code.INVALID_ARGUMENT,
    model_errors.FaceUnclearError: Code.INVALID_ARGUMENT,
    model_errors.LimitError: Code.INVALID_ARGUMENT,
    model_errors.SpaceMismatchError: Code.FAILED_PRECONDITION,
    model_errors.ModelError: Code.FAILED_PRECONDITION,
    model_errors.NudityError: Code.PERMISSION_DENIED,
    model_errors.ProtectedPersonError: Code.PERMISSION_DENIED,
    errors.NotFoundError: Code.NOT_FOUND,
    errors.UnavailableError: Code.UNAVAILABLE,
    errors.StoreUnavailableError: Code.UNAVAILABLE,
    errors.RecordError: Code.FAILED_PRECONDITION,
    errors.UnauthenticatedError: Code.UNAUTHENTICATED,
    errors.OverloadedError: Code.RESOURCE_EXHAUSTED,
    errors.DeadlineError: Code.DEADLINE_EXCEEDED,
}
BY_REASON = {kind.reason: kind for kind in CODES}


def to_status(error: AfsError) -> grpc.Status:
    code = CODES[BY_REASON[error.reason]]
    status = status_pb2.Status(code=code.value[0], message=str(error))
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=error.reason, domain=DOMAIN))
    return rpc_status.to_status(status)


def from_failure(failure: grpc.RpcError, address: str) -> AfsError:
    status, info = rpc_status.from_call(failure), error_details_pb2.ErrorInfo()
    if status and any(detail.Unpack(info) for detail in status.details):
        return BY_REASON.get(info.reason, AfsError)(status.message)
    reason, _, message = (failure.details() or "").partition(": ")  # as a stream gives them
    if reason in BY_REASON:
        return BY_REASON[reason](message)
    match failure.code():  # not from our gateway, but from gRPC or from Ray's proxy before it
        case Code.DEADLINE_EXCEEDED:
            return errors.DeadlineError(f"{address} did not answer in time; allow a longer timeout")
        case Code.RESOURCE_EXHAUSTED:
            return errors.OverloadedError(f"{address} is overloaded; try again shortly")
        case Code.UNIMPLEMENTED:
            return AfsError(f"{address} does not know this call; is it an AFS server, and up to date?")
    return errors.UnavailableError(f"cannot reach AFS at {address}; is `afs serve` running and ready?")
