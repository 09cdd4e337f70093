"""One new identity for each person, however many workers meet them at once. It is kept in memory alone."""

import threading
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np

from afs.api import wire
from afs.sdk.engine import Cast
from afs.v1 import face_swap_pb2 as pb
from afs_models.faces.matching import matches
from afs_models.latent import Embedding

PAGE = 128  # aliases in one reply. Ray puts over 100 kB in its object store, which can spill to disk
T = TypeVar("T")


class Register(Protocol):
    """The one list of a run's aliases, which only grows."""

    def since(self, seen: int) -> list[pb.Alias]:
        """The next page of aliases after the first `seen`."""

    def add(self, new: Sequence[pb.Alias], seen: int) -> bool:
        """False, with nothing added, if one of these people was given an alias after the first `seen`."""


class LocalRegister:
    def __init__(self) -> None:
        self.aliases, self.lock = list[pb.Alias](), threading.Lock()

    def since(self, seen: int) -> list[pb.Alias]:
        return self.aliases[seen : seen + PAGE]

    def add(self, new: Sequence[pb.Alias], seen: int) -> bool:
        with self.lock:
            unseen = np.array([_person(alias) for alias in self.aliases[seen:]])
            if len(unseen) and any(matches(_person(alias), unseen) for alias in new):
                return False
            self.aliases += new
            return True


class SharedCast:
    """A process's copy of the register. Nobody waits for another's photo; the loser of a race starts again."""

    def __init__(self, register: Register) -> None:
        self.register, self.known, self.lock = register, list[pb.Alias](), threading.Lock()

    def agreed(self, work: Callable[[Cast], T]) -> T:
        """The result of `work`, once all the aliases that it used are everyone's."""
        while True:
            with self.lock:
                while page := self.register.since(len(self.known)):
                    self.known += page
                cast, seen = Cast(list(self.known)), len(self.known)
            result = work(cast)
            if len(cast.aliases) == seen or self.register.add(cast.aliases[seen:], seen):
                return result


def _person(alias: pb.Alias) -> Embedding:
    return wire.embedding(alias.person, alias.recogniser, "an alias's person")
