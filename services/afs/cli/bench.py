"""The command that runs the benchmark."""

from pathlib import Path
from typing import Annotated

from typer import Option

from afs.cli import options as o

app = o.group()


@app.command()
def bench(
    rounds: Annotated[int, Option(min=1, help="Timed calls of each kind.")] = 10,
    concurrency: Annotated[
        list[int] | None, Option(min=1, max=256, help="Callers at once.  [default: 1, 4, 16]")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write the figures as JSON.")] = None,
    training: Annotated[bool, Option("--training", help="Also time a training step.")] = False,
    server: o.Server = None,
    pack: o.PackName = None,
) -> None:
    """Time every operation, in this process or against a server; in process, each stage too."""
    import json

    import afs
    from afs.bench.operations import time_operations
    from afs.bench.timing import HEADING, peak_megabytes
    from afs_models.files import write_whole

    engine = o.open_engine(server, pack) if server else (local := afs.load(pack))
    print(HEADING)
    timings = time_operations(engine, rounds, concurrency or [1, 4, 16])
    peak = peak_megabytes()
    if not server:
        from afs.bench.stages import time_stages, time_training

        timings |= time_stages(local, rounds)
        timings |= time_training(local, min(rounds, 3)) if training else {}
    print(f"peak memory of this process, over the operations: {peak:.0f} MB")
    if output:
        write_whole(output, json.dumps({"peak_mb": peak, "timings": timings}, indent=2).encode())
