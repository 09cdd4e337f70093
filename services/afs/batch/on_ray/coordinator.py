"""What all the workers of a run must agree on: who is protected, and who has become whom."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import ray
from ray.actor import ActorHandle

from afs.batch.cast import LocalRegister
from afs.errors import UnavailableError
from afs.settings import Settings
from afs.storage import open_store
from afs.storage.protected import RELIST_SECONDS, ProtectedPeople
from afs.v1 import face_swap_pb2 as pb
from afs_models.errors import AfsError
from afs_models.safeguards.protection import Enrolled


class Coordinator(LocalRegister):
    """An actor beside the command, which ends with it. So a worker's node may be lost, and may lack the store."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.people = ProtectedPeople(open_store(settings))

    def enrolled(self) -> Enrolled | AfsError:
        try:
            return self.people.for_call()
        except AfsError as error:
            return error  # raised, it would come back wrapped in a traceback


def start_coordinator(settings: Settings) -> ActorHandle:
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    return cast(ActorHandle, ray.remote(num_cpus=0, label_selector=here)(Coordinator).remote(settings))


@dataclass
class RemoteRegister:
    coordinator: ActorHandle

    def since(self, seen: int) -> list[pb.Alias]:
        return _answer(self.coordinator.since.remote(seen))

    def add(self, new: Sequence[pb.Alias], seen: int) -> bool:
        return _answer(self.coordinator.add.remote(new, seen))


class RemotePeople(ProtectedPeople):
    """The protected people of the command's store, for a worker's engine."""

    known: Enrolled

    def __init__(self, coordinator: ActorHandle) -> None:
        self.coordinator, self.trusted_until = coordinator, -math.inf

    def enrolled(self) -> Enrolled:
        return _answer(self.coordinator.enrolled.remote())

    def for_call(self) -> Enrolled:
        if (now := time.monotonic()) >= self.trusted_until:
            self.known, self.trusted_until = self.enrolled(), now + RELIST_SECONDS
        return self.known


def _answer(call: ray.ObjectRef) -> Any:
    try:
        answer = ray.get(call)
    except ray.exceptions.RayActorError as error:
        raise UnavailableError("the run's coordinator has died; run the command again to resume") from error
    if isinstance(answer, AfsError):
        raise answer
    return answer
