"""A piece of work for the engine, and how far it has come."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeAlias, TypeVar

from afs.sdk.engine import Engine
from afs.sdk.transport import Progress

T = TypeVar("T")


class Dropped(Exception):
    """Stops a job whose answer is no longer wanted."""


@dataclass(frozen=True)
class Workspace:
    engine: Engine
    folder: Path  # the job's own, which is deleted with its answer
    progress: Progress  # raises `Dropped`


class Job(ABC, Generic[T]):
    """Equal jobs share one answer, so a job's fields hold all that its answer depends on."""

    on_request: ClassVar[bool] = False  # it takes long, and so waits for the visitor to start it

    async def prepare(self, work: Workspace) -> None:
        """On the event loop, before `run`."""

    @abstractmethod
    def run(self, work: Workspace) -> T:
        """In a thread."""


@dataclass(frozen=True)
class Working:
    percent: int | None = None


@dataclass(frozen=True)
class Done(Generic[T]):
    answer: T


@dataclass(frozen=True)
class Failed:
    message: str
    temporary: bool  # the same job may succeed later, as when a server is lost


Status: TypeAlias = Working | Done[T] | Failed
