"""A worker as Ray Data runs it: models loaded once, a bundle of jobs in, and a record out for each."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
from ray.actor import ActorHandle

from afs.batch.in_process import threads_each
from afs.batch.on_ray.bundles import jobs_in
from afs.batch.on_ray.coordinator import RemotePeople, RemoteRegister
from afs.batch.stamp import local_maker, stamp_in
from afs.batch.worker import Worker
from afs.sdk.local import LocalEngine
from afs.settings import Settings
from afs_models.errors import AfsError, InvalidInputError, ModelError


@dataclass(frozen=True)
class Briefing:
    pickled_work: bytes  # as a bucket fails to unpickle on a node that has no keys
    settings: Settings
    maker: str
    jobs: int  # files at once
    threads: int  # for each of them


class BundleWorker:
    def __init__(self, briefing: Briefing, coordinator: ActorHandle) -> None:
        self.briefing, self.coordinator = briefing, coordinator

    @cached_property
    def worker(self) -> Worker:
        """Made at the first call, where a failure can be told to the user."""
        settings, work = self.briefing.settings, pickle.loads(self.briefing.pickled_work)
        seen = [stamp_in(place) for place in (work.outputs, work.mattes) if place]
        if not all(seen) or next(work.inputs.entries(), None) is None:
            raise InvalidInputError(
                "a node does not see the input or the output; mount them there, or use s3://"
            )
        if local_maker(settings) != self.briefing.maker:
            raise ModelError(f"a node has another pack named {settings.pack}; copy yours there")
        engine = LocalEngine(settings)
        engine.people = RemotePeople(self.coordinator)
        return Worker(work, engine, RemoteRegister(self.coordinator))

    def __call__(self, bundles: pa.Table) -> Iterator[pa.Table]:
        """A failure that ends the run is a row too, as Ray would take one that is raised for a crash."""
        jobs = [job for bundle in bundles["bundle"].to_pylist() for job in jobs_in(bundle)]
        try:
            with threads_each(self.briefing.threads):
                for record in self.worker.each(jobs, self.briefing.jobs):
                    yield _row(record=record.line())
        except (AfsError, OSError) as error:
            yield _row(failure=str(error))


def _row(record: bytes = b"", failure: str = "") -> pa.Table:
    return pa.table({"record": [record], "failure": [failure]})
