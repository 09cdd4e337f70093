"""Commands that run the service and the playground."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from afs.cli import options as o
from afs.errors import extra

app = o.group()


@app.command()
def serve(
    port: Annotated[int | None, Option(help="For gRPC, on every interface.  [default: 9000]")] = None,
    metrics_port: Annotated[int | None, Option(help="For Prometheus.")] = None,
    config: Annotated[Path | None, Option(help="A YAML file of settings.")] = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Run the gRPC service on this machine, until Ctrl-C."""
    from afs.settings import read_settings

    settings = read_settings(config, port=port, metrics_port=metrics_port, pack=pack, data=data)
    with suppress(KeyboardInterrupt), extra("serve"):
        from afs.serve.embedded import serving

        with serving(settings):
            print(f"AFS is ready on localhost:{settings.port}", flush=True)
            while True:
                signal.pause()


@app.command()
def demo(output: o.Out = Path("out/demo.png")) -> None:
    """Start the service, swap two generated portraits through it, write a sheet, and stop."""
    from tempfile import TemporaryDirectory

    import afs
    from afs.api.tokens import Tenants
    from afs.sdk import sheets
    from afs.settings import read_settings
    from afs_models.media.encode import format_of

    format_of(output)
    with extra("serve"), TemporaryDirectory() as scratch:
        from afs.serve.embedded import free_port, serving

        settings = read_settings(port=free_port(), data=scratch)
        token = Tenants(settings).first_token()
        print("Starting the service…", flush=True)
        with serving(settings, logs=False), afs.connect(f"localhost:{settings.port}", token=token) as engine:
            source, target = Path(scratch, "source.jpg"), Path(scratch, "target.jpg")
            for seed, path in zip(sheets.DEMO_SEEDS, (source, target), strict=True):
                engine.sample(seed, format="jpeg").save(path)
            result = engine.swap(source, target)
            sheets.save(
                engine, [[("source", source), ("target", target), ("swap", result)]], output, cell=512
            )
    sheets.describe(result, output)


@app.command()
def ui(
    port: int = 7860,
    host: Annotated[
        str, Option(help="The page has no login, so think before you change this.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Another name that browsers reach the page by. Repeat for several."),
    ] = None,
    server: o.Server = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Open a playground in the browser."""
    with suppress(KeyboardInterrupt), extra("ui"):
        from afs.playground.server import run

        run(o.open_engine(server, pack, data), host, port, allow_host or [])
