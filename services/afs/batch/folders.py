"""Works through a folder of photos: past bad files, and from where it last stopped."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from afs.errors import UnauthenticatedError, UnavailableError
from afs.sdk.results import Result
from afs_models.errors import AfsError, InvalidInputError
from afs_models.files import write_whole
from afs_models.media.encode import FORMAT_OF_SUFFIX, Format, format_of
from afs_models.media.photo import photos_in

STAMP = ".afs-run"


@dataclass(frozen=True)
class Outcome:
    written: int
    kept: int
    failures: list[str]


class FolderRun:
    """The output folder is stamped with a digest of the `task`, so only the same one resumes it."""

    def __init__(self, folder: Path, output: Path, task: Sequence[object]) -> None:
        self.folder, self.output = folder, output
        if folder.resolve().is_relative_to(output.resolve()):
            raise InvalidInputError(f"{output} holds the inputs; choose another folder")
        self.photos = [p for p in photos_in(folder) if not p.resolve().is_relative_to(output.resolve())]
        self.digest = hashlib.sha256(repr([folder.resolve(), *task]).encode()).hexdigest().encode()
        stamp = output / STAMP
        if (
            output.exists()
            and any(output.iterdir())
            and not (stamp.exists() and stamp.read_bytes() == self.digest)
        ):
            raise InvalidInputError(f"{output} holds other files, or another task's; choose a new folder")

    def destination(self, photo: Path) -> Path:
        """The same name, with .png added for formats that AFS does not write."""
        named = photo
        while named.suffix.lower() not in FORMAT_OF_SUFFIX or (named != photo and named.exists()):
            named = named.with_name(f"{named.name}.png")
        return self.output / named.relative_to(self.folder)

    def run(self, work: Callable[[Path, Format], Result], jobs: int, afresh: bool = False) -> Outcome:
        write_whole(self.output / STAMP, self.digest)
        waiting = [photo for photo in self.photos if afresh or not self._is_done(photo)]

        def attempt(photo: Path) -> str | None:
            path = self.destination(photo)
            try:
                work(photo, format_of(path)).save(path)
            except (UnavailableError, UnauthenticatedError):
                raise  # every other photo would fail as well
            except AfsError as error:
                return str(error) if photo.name in str(error) else f"{photo}: {error}"
            return None

        with ThreadPoolExecutor(jobs) as pool:
            try:
                ends = tqdm(pool.map(attempt, waiting), total=len(waiting), unit="photo", disable=None)
                failures = [failure for failure in ends if failure]
            finally:
                pool.shutdown(cancel_futures=True)
        return Outcome(len(waiting) - len(failures), len(self.photos) - len(waiting), failures)

    def _is_done(self, photo: Path) -> bool:
        path = self.destination(photo)
        return path.exists() and photo.exists() and path.stat().st_mtime >= photo.stat().st_ctime


def report(outcome: Outcome) -> None:
    for failure in outcome.failures:
        print(failure, file=sys.stderr)
    print(f"{outcome.written} written, {outcome.kept} already done, {len(outcome.failures)} failed")
    if outcome.failures:
        sys.exit(1)
