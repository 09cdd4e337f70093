"""The present tool's result with its figures and downloads, or else what stands in its way."""

from functools import partial
from pathlib import Path

from nicegui import ui

from afs.playground.files import address
from afs.playground.inputs import ANIMATION_SUFFIXES
from afs.playground.job import Done, Failed, Job, Status, Working
from afs.playground.outputs import File, Output
from afs.playground.plan import Plan
from afs.playground.reading import Reading
from afs.playground.view import pieces
from afs.playground.view.screen import Screen, box

Stage = tuple[Job[Output] | str, Status[Output] | None]  # a job and its status, or what it needs


def build(screen: Screen) -> None:
    with box("card", "section", id="result"):
        with box("well stage"):
            screen.follow(_backdrop, _draw_backdrop)
            screen.follow(_stage, partial(_draw_stage, screen))
        with box("details"):
            screen.follow(_output, _draw_details)


def _stage(plan: Plan) -> Stage:
    """A percentage is left out, so that it does not redraw the button that cancels."""
    if isinstance(job := plan.job(plan.state.tool), str):
        return job, None
    return job, Working() if isinstance(status := plan.statuses.get(job), Working) else status


def _output(plan: Plan) -> Output | None:
    return None if isinstance(job := plan.job(plan.state.tool), str) else plan.answer(job)


def _backdrop(plan: Plan) -> Reading | None:
    """The untouched target holds the result's place."""
    return None if plan.state.tool in ("mix", "decompose") else plan.reading(plan.state.target)


def _draw_backdrop(target: Reading | None) -> None:
    if target:
        with pieces.frame(target.size).classes("backdrop"):
            pieces.picture(target.preview, "")


def _draw_stage(screen: Screen, stage: Stage) -> None:
    visit = screen.visit
    match stage:
        case str(need), _:
            with box("message", role="status"):
                ui.label(need)
        case Job() as job, None:
            with box("message"):
                ui.label("A video takes a while, so make your choices first.")
                pieces.button("Start", icon="play_arrow", on_click=partial(visit.start, job)).classes("main")
        case Job() as job, Working():
            with box("working"):
                screen.follow(lambda plan: plan.statuses.get(job), _draw_progress)
                if job.on_request:
                    pieces.button("Cancel", on_click=partial(visit.cancel, job))
        case _, Failed() as failed:
            pieces.failure(screen, failed)
        case _, Done(output):
            with box("done"):
                _draw_output(output)


def _draw_progress(status: Status[Output] | None) -> None:
    pieces.busy("Working", status.percent if isinstance(status, Working) else None)


def _draw_output(output: Output) -> None:
    before, result = output.before, output.results[0]
    if before and before.video:
        with _figures(2, before.size[0] / before.size[1]):
            _draw_figure(before.video, "Before")
            _draw_figure(result.path, "After")
    elif before:
        _draw_comparison(before, result)
    else:
        with _figures(len(output.results), 1):
            for file in output.results:
                _draw_figure(file.path, file.label)


def _figures(count: int, shape: float) -> ui.element:
    """In one row or two, whichever shows them larger."""
    return box("figures").style(f"--count: {count}; --half: {(count + 1) // 2}; --shape: {shape}")


def _draw_figure(path: Path, label: str) -> None:
    with box("figure", "figure"):
        if path.suffix in (".jpg", *ANIMATION_SUFFIXES):
            pieces.picture(path, label)
        else:
            flags = dict.fromkeys(("controls", "autoplay", "muted", "loop", "playsinline"), True)
            box("picture", "video", src=address(path), aria_label=label, **flags)
        ui.label(label).classes("caption")


def _draw_comparison(before: Reading, result: File) -> None:
    with pieces.frame(before.size).classes("comparison"):
        with box("after"):
            pieces.picture(result.path, result.label)
            ui.label("After").classes("caption")
        with box("before"):
            pieces.picture(before.preview, "Before")
            ui.label("Before").classes("caption")
        box("divider")
        handle = box("", "input", type="range", value=0, aria_label="Before and after")
        handle.on(
            "input",
            js_handler="(e) => e.target.parentNode.style.setProperty('--split', e.target.value + '%')",
        )


def _draw_details(output: Output | None) -> None:
    if not output:
        return
    with box("buttons"):
        for file in output.results:
            _draw_download(file, file.label if len(output.results) > 1 else "Download").classes("main")
        for file in output.reports:
            _draw_download(file, file.label)
    if (before := output.before) and output.faces:
        with box("faces", role="list"):
            for face in output.faces:
                with box("line", role="listitem"):
                    pieces.thumbnail(before.preview, before.size, face.box)
                    ui.icon("arrow_forward")
                    pieces.thumbnail(output.results[0].path, before.size, face.box)
                    ui.label(f"Face {face.index}. {face.text}")
    pieces.note(output.meaning)


def _draw_download(file: File, label: str) -> ui.button:
    button = pieces.button(label, icon="download")
    button.props.update(href=address(file.path), download=file.name, title=file.name)
    return button
