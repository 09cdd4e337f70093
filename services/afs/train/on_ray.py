"""Trains on Ray Train, embedded or on a cluster."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from afs.embedded_ray import embedded_ray
from afs.train.loop import PACK
from afs.train.progress import Terminal
from afs.train.run import Run
from afs_models.errors import AfsError, InvalidInputError
from afs_models.files import whole_folder

RESTARTS = 3


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    import ray

    with ray.init(address, log_to_driver=False):
        yield


def fit(run: Run, address: str | None, destination: Path) -> None:
    cpus, metrics_port = run.workers * run.threads, run.settings.metrics_port
    with _cluster(address) if address else embedded_ray(cpus, metrics_port, logs=False, niceness=0):
        _fit(run, destination)


def _fit(run: Run, destination: Path) -> None:
    import pyarrow.fs
    import ray
    import ray.train
    from ray.train.torch import TorchConfig, TorchTrainer

    from afs.train.worker import RelayedProgress, work

    if run.gpu and not ray.cluster_resources().get("GPU") and run.settings.s3 is None:
        raise InvalidInputError("Ray sees no GPU; leave out --gpu")
    progress = RelayedProgress()
    s3 = run.settings.s3  # its keys stay in the environment, or they would be pickled with the run
    trainer = TorchTrainer(
        work,
        train_loop_config={"run": run, "progress": progress},
        torch_config=TorchConfig(timeout_s=86400),  # workers wait while one prepares data
        scaling_config=ray.train.ScalingConfig(
            num_workers=run.workers, use_gpu=run.gpu, resources_per_worker={"CPU": run.threads}
        ),
        run_config=ray.train.RunConfig(
            name="checkpoints",
            storage_path=f"{s3.bucket if s3 else run.settings.data}/{run.prefix}",
            storage_filesystem=pyarrow.fs.S3FileSystem(endpoint_override=s3.endpoint, region=s3.region)
            if s3
            else None,
            failure_config=ray.train.FailureConfig(max_failures=RESTARTS),
            checkpoint_config=ray.train.CheckpointConfig(num_to_keep=2),
        ),
    )
    try:
        with Terminal(run.name) as terminal, progress.shown_on(terminal):
            checkpoint = trainer.fit().checkpoint
    except ray.train.TrainingFailedError as error:
        cause = str(error).strip().rpartition("\n")[2]
        raise AfsError(f"training failed ({cause}); mend that, and pass --resume") from error
    assert checkpoint
    with checkpoint.as_directory() as folder, whole_folder(destination) as draft:
        shutil.copytree(Path(folder, PACK), draft, dirs_exist_ok=True)
