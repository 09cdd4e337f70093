"""What all the workers of a run must agree on: who is protected, and who has become whom."""

import math
import time
from collections.abc import Sequence
from typing import Any

import ray

from afs.batch.cast import LocalRegister
from afs.errors import UnavailableError
from afs.settings import Settings
from afs.storage import open_store
from afs.storage.protected import ProtectedPeople
from afs.v1 import face_swap_pb2 as pb
from afs_models.errors import AfsError
from afs_models.safeguards.protection import Enrolled

ENROLMENT_SECONDS = 2  # for which a worker trusts its list of protected people


class Coordinator(LocalRegister):
    """An actor beside the command, which ends with it. So a worker's node may be lost, and may lack the store."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.people = ProtectedPeople(open_store(settings))

    def enrolled(self) -> Enrolled | AfsError:
        try:
            return self.people.enrolled()
        except AfsError as error:
            return error  # raised, it would come back wrapped in a traceback


def start_coordinator(settings: Settings) -> "RemoteCoordinator":
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    return RemoteCoordinator(ray.remote(num_cpus=0, label_selector=here)(Coordinator).remote(settings))


class RemoteCoordinator:
    """Stands in a worker for the `Register`, and for its engine's `ProtectedPeople`."""

    protected: Enrolled

    def __init__(self, actor: Any) -> None:
        self.actor, self.trusted_until = actor, -math.inf

    def since(self, seen: int) -> list[pb.Alias]:
        return self._ask("since", seen)

    def add(self, new: Sequence[pb.Alias], seen: int) -> bool:
        return self._ask("add", new, seen)

    def enrolled(self) -> Enrolled:
        if time.monotonic() >= self.trusted_until:
            self.protected, self.trusted_until = self._ask("enrolled"), time.monotonic() + ENROLMENT_SECONDS
        return self.protected

    def _ask(self, method: str, *arguments: object) -> Any:
        try:
            answer = ray.get(getattr(self.actor, method).remote(*arguments))
        except ray.exceptions.RayActorError as error:
            raise UnavailableError(
                "the run's coordinator has died; run the command again to resume"
            ) from error
        if isinstance(answer, AfsError):
            raise answer
        return answer
