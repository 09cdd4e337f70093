"""Does a run's files on Ray Data, embedded or on a cluster."""

import pickle
from collections.abc import Generator

from afs.batch.in_process import cores
from afs.batch.ledger import Ledger
from afs.batch.records import Record
from afs.batch.stamp import local_maker
from afs.batch.worker import Work
from afs.embedded_ray import embedded_ray, joined_cluster
from afs.errors import extra
from afs.settings import Settings


def on_ray(
    work: Work, settings: Settings, cluster: str | None, workers: int | None, jobs: int | None, ledger: Ledger
) -> Generator[Record]:
    jobs = jobs or 1
    threads = 1 if cluster else max(cores() // (jobs * (workers or 1)), 1)
    ray = joined_cluster(cluster) if cluster else embedded_ray(workers or 1, None, logs=False, niceness=0)
    with extra("batch"), ray:
        from afs.batch.on_ray.actor import Briefing  # only now that Ray's variables are set
        from afs.batch.on_ray.passes import until_done

        briefing = Briefing(pickle.dumps(work), settings, local_maker(settings), jobs, threads)
        yield from until_done(briefing, workers, ledger)
