"""The command that runs the benchmark."""

import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from afs.bench.groups import IN_PROCESS_ONLY, Group
from afs.cli import options as o
from afs_models.errors import AfsError, InvalidInputError
from afs_models.files import write_whole

app = o.group()


@app.command()
def bench(
    only: Annotated[
        list[Group] | None,
        Option(help="Time this group alone. Repeat for several.  [default: all but training]"),
    ] = None,
    rounds: Annotated[
        int, Option(min=1, help="Timed calls of each kind; at most 3 of those that take seconds.")
    ] = 10,
    concurrency: Annotated[
        list[int] | None, Option(min=1, max=256, help="Callers at once.  [default: 1, 4, 16]")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write the figures as JSON.")] = None,
    training: Annotated[bool, Option("--training", help="Also time a training step.")] = False,
    server: o.Server = None,
    pack: Annotated[
        list[str] | None,
        Option(help="Time this pack. Repeat for several.  [default: all that are installed]"),
    ] = None,
) -> None:
    """Time every operation, in this process or against a server; in process, each stage too."""
    from afs.bench.run import Run

    groups = _groups(only, training, server)
    o.check_outputs([output], [], overwrite=False)
    with TemporaryDirectory() as scratch:
        run = Run(groups, rounds, concurrency or [1, 4, 16], bool(server), Path(scratch))
        for name in pack or _default_packs(server):
            run.add(o.open_engine(server, name), name)
    print(f"peak memory of this process, over the first pack's operations: {run.peak_mb:.0f} MB")
    if output:
        write_whole(output, json.dumps(run.figures(), indent=2).encode())
    if run.refused:
        raise AfsError(f"refused, and so not timed: {'; '.join(call['row'] for call in run.refused)}")


def _groups(only: list[Group] | None, training: bool, server: str | None) -> list[Group]:
    if server and (named := IN_PROCESS_ONLY.intersection(only or ())):
        raise InvalidInputError(f"the group {min(named)} is timed in process; leave out --server")
    wanted = set(only or set(Group) - {Group.TRAINING}) | ({Group.TRAINING} if training else set())
    return [group for group in Group if group in wanted and not (server and group in IN_PROCESS_ONLY)]


def _default_packs(server: str | None) -> Sequence[str | None]:
    """The pack of the settings, and then the others that are installed. A server has its own."""
    from afs.settings import read_settings
    from afs_models.packs.manifest import list_packs

    if server:
        return [None]
    settings = read_settings()
    return list(dict.fromkeys([settings.pack, *list_packs(settings.models)]))
