"""What a caller wants done with a video, once its faces are admitted. A gateway needs no more than this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from afs_models.latent import Code, Embedding
from afs_models.operations.anonymize import Policy
from afs_models.operations.disguises import Alias
from afs_models.operations.options import Options
from afs_models.safeguards.protection import Enrolled
from afs_models.video.people import Who

Progress = Callable[[float], object]  # is told the share that is done


@dataclass(frozen=True, repr=False)
class Swap:
    sources: Sequence[tuple[Code, Who]]
    options: Options  # of which a video takes the strength and the two scales


@dataclass(frozen=True, repr=False)
class Anonymize:
    policy: Policy  # whose people to keep are here as `keep`
    keep: Sequence[Embedding]
    aliases: Sequence[Alias]


@dataclass(frozen=True, repr=False)
class Task:
    operation: Swap | Anonymize
    protected: Enrolled
    label: str  # what errors call the video
    suffix: str  # of the output


@dataclass(frozen=True)
class Report:
    frames: int
    people: int  # who were seen clearly
    not_swapped: list[tuple[float, float]]  # from and to, in seconds: a face was left, or else hidden
    new_aliases: Sequence[Alias] = ()
