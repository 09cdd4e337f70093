"""Commands for researchers: train a pack, and evaluate one."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afs.cli import options as o
from afs.errors import extra
from afs_models.errors import InvalidInputError
from afs_models.methods import Guide

app = o.group()


def _weights(texts: list[str]) -> dict[str, float]:
    try:
        return {name: float(value) for name, value in (text.split("=") for text in texts)}
    except ValueError:
        raise InvalidInputError("a weight looks like feature=3.5") from None


@app.command()
def train(
    name: Annotated[str, Argument(help="Of the run, and of the pack that it makes.")],
    preset: Annotated[
        str,
        Option(
            help="paper trains h; compact, the compact encoder and h; or hires, compositor, identity, preview."
        ),
    ] = "paper",
    photos: Annotated[
        Path | None, Option(help="A folder to learn from. By default, generated faces.")
    ] = None,
    aligned: o.Aligned = False,
    samples: Annotated[int | None, Option(help="How many faces to generate.")] = None,
    weight: Annotated[list[str] | None, Option(metavar="LOSS=WEIGHT", help="Repeat for several.")] = None,
    layer: Annotated[str | None, Option(help="The feature loss's layer, such as convs.5.")] = None,
    epochs: float | None = None,
    steps: Annotated[int | None, Option(min=1, help="Takes the place of --epochs.")] = None,
    batch: Annotated[int | None, Option(help="Pairs for each worker.")] = None,
    rate: Annotated[float | None, Option(help="The learning rate.")] = None,
    teacher: Annotated[
        Path | None, Option(help="A recogniser to learn from, for every preset but paper and preview.")
    ] = None,
    guide: Annotated[Guide | None, Option(help="What steers HiRes; pictures is its Var.3.")] = None,
    seed: Annotated[int | None, Option(min=0)] = None,
    fine_tune: Annotated[
        bool, Option("--fine-tune", help="Start from the pack's own compositor, encoder or HiRes.")
    ] = False,
    workers: Annotated[int, Option(min=1)] = 1,
    threads: Annotated[int, Option(min=1, help="CPUs for each worker.")] = 2,
    gpu: Annotated[bool, Option("--gpu", help="Give each worker a GPU.")] = False,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A running Ray, such as auto.")] = None,
    in_process: Annotated[bool, Option("--in-process", help="One worker, here, with no Ray.")] = False,
    compiled: Annotated[
        bool, Option("--compile", help="For long runs of compact. On a CPU it needs a C++ compiler.")
    ] = False,
    checkpoint_every: Annotated[int, Option(min=1, metavar="STEPS")] = 250,
    resume: Annotated[bool, Option("--resume", help="Go on with a run that was stopped.")] = False,
    metrics_port: Annotated[int | None, Option(help="For Prometheus.")] = None,
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Train on Ray Train, and make a pack of the result."""
    from afs.settings import read_settings
    from afs.train.run import Run
    from afs_models.training.recipe import PRESETS

    if preset not in PRESETS:
        raise InvalidInputError(f"the preset is one of {', '.join(PRESETS)}")
    if in_process and (workers > 1 or cluster or metrics_port):
        raise InvalidInputError("--workers, --cluster and --metrics-port need Ray; leave out --in-process")
    recipe = PRESETS[preset].changed(
        _weights(weight or []),
        samples=samples,
        layer=layer,
        epochs=epochs,
        steps=steps,
        batch=batch,
        learning_rate=rate,
        guide=guide,
        seed=seed,
        fine_tune=fine_tune,
    )
    settings = read_settings(pack=pack, data=data, metrics_port=metrics_port)
    run = Run(
        name,
        recipe,
        settings,
        photos and photos.absolute(),
        aligned,
        workers,
        gpu,
        threads,
        checkpoint_every,
        teacher and teacher.absolute(),
        in_process,
        compiled,
    )
    with extra("train"):
        from afs.train import launch

        launch.train(run, cluster, resume)
    print(f"trained; use it with --pack {name}")


@app.command()
def evaluate(
    folder: Path,
    output: Annotated[
        Path, Option("--output", "-o", help="A folder for report.json and report.html.")
    ] = Path("evaluation"),
    pairs: Annotated[int, Option(min=2)] = 100,
    chains: Annotated[int, Option(min=1, help="Chains of ten swaps.")] = 5,
    person: Annotated[
        str, Option(metavar="REGEX", help="The part of a photo's path that names its person.")
    ] = ".*",
    recogniser: Annotated[Path | None, Option(help="Judge identity by the recogniser in this file.")] = None,
    arcface: Annotated[Path | None, Option(help="model_ir_se50.pth, unless the pack holds it.")] = None,
    hopenet: Annotated[Path | None, Option(help="hopenet_robust_alpha1.pkl")] = None,
    inception: Annotated[
        Path | None, Option(help="torch-fidelity's weights-inception-2015-12-05 file.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    aligned: o.Aligned = False,
    composite: o.Composite = True,
    method: o.SwapMethod = "afs",
    pack: o.PackName = None,
    data: o.Data = None,
) -> None:
    """Swap pairs of FOLDER's photos, and measure identity, expression, pose and FID."""
    import afs

    with extra("train"):
        from afs.train.evaluation import Evaluation
        from afs_models.evaluation import report
        from afs_models.evaluation.instruments import Instruments, NetworkFiles

    engine = afs.load(pack, data=data)
    instruments = Instruments.choose(engine.pack, NetworkFiles(recogniser, arcface, hopenet, inception))
    evaluation = Evaluation(
        engine,
        instruments,
        folder,
        person,
        seed,
        {"aligned": aligned, "composite": composite, "method": method},
    )
    findings = evaluation.run(pairs, chains)
    report.write(findings, output)
    for figure in findings.figures:
        print(f"{figure.name}\t{figure.value:.3f}\t{figure.network}")
    print(output / "report.html")
