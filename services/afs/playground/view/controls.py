"""Each tool's sliders and switches."""

from functools import partial

from nicegui import events, ui

from afs.playground import dials
from afs.playground.dials import Dial
from afs.playground.job import Done, Failed, Status
from afs.playground.plan import Plan
from afs.playground.state import Tool
from afs.playground.view import pieces
from afs.playground.view.screen import Screen, box

METHODS = {"afs": "AFS", "hires": "HiRes"}
METHODS_MEANING = "AFS adds the source's identity to the target's style. HiRes blends inside the generator."
MODES = {"swap": "Replace", "blur": "Blur", "pixelate": "Pixelate", "solid": "Solid"}
MODES_MEANING = "Replace draws a face that does not exist, and blurs any that it cannot. The others hide."


def build(screen: Screen, tool: Tool) -> None:
    match tool:
        case "swap":
            _slider(screen, dials.STRENGTH)
            screen.show_if(_switch(screen, "method", METHODS, METHODS_MEANING), _target_is_no_video)
        case "edit":
            screen.follow(lambda plan: plan.statuses.get(dials.NamedDials()), partial(_named_sliders, screen))
        case "anonymise":
            _switch(screen, "mode", MODES, MODES_MEANING)
            _slider(screen, dials.LEAST_SCORE)
        case "mix":
            _slider(screen, dials.IDENTITY)
            _slider(screen, dials.STYLE)
            pieces.note(
                "The directions below are those in which faces differ most, in standard deviations. "
                "They have no names: try them."
            )
            with box("pairs"):
                for dial in dials.COMPONENTS.values():
                    _slider(screen, dial)


def _target_is_no_video(plan: Plan) -> bool:
    return not ((target := plan.reading(plan.state.target)) and target.video)


def _named_sliders(screen: Screen, status: Status[dict[str, Dial]] | None) -> None:
    match status:
        case Done(named):
            for dial in named.values():
                _slider(screen, dial)
            if not named:
                pieces.note("This pack has no named directions. Mix has unnamed ones.")
        case Failed():
            pieces.failure(screen, status)
        case _:
            pieces.busy("Asking for the pack's directions", None)


def _switch(screen: Screen, field: str, options: dict[str, str], meaning: str) -> ui.element:
    with box("control") as control:
        with box("line"):
            ui.label(field.capitalize()).classes("name")
            switch = ui.toggle(options, value=getattr(screen.visit.state, field)).props("no-caps unelevated")
        pieces.note(meaning)
    switch.on_value_change(lambda event: screen.set(**{field: event.value}))
    screen.watch(switch, lambda plan: switch.set_value(getattr(plan.state, field)))
    return control


def _slider(screen: Screen, dial: Dial) -> None:
    """With a number box and a reset button. All three set the state, and show what it holds."""
    visit = screen.visit

    def moved(event: events.ValueChangeEventArguments[float | None]) -> None:
        if event.value is not None and event.value != visit.state.value(dial):
            visit.change(visit.state.with_value(dial, event.value))

    def show(plan: Plan) -> None:
        slider.value = value = plan.state.value(dial)
        reset.enabled = value != dial.default
        if number.value is not None and dial.nearest(number.value) != value:  # never what is half typed
            number.value = value

    with box("control", role="group", aria_label=dial.label):
        with box("line"):
            ui.label(dial.label).classes("name")
            value = visit.state.value(dial)
            number = ui.number(value=value, step=dial.step, on_change=moved)
            number.props(f'dense outlined aria-label="{dial.label}"')
            number.on("blur", lambda: number.set_value(visit.state.value(dial)), [])
            reset = pieces.icon_button("Reset", "undo", lambda: number.set_value(dial.default))
        slider = ui.slider(min=dial.low, max=dial.high, step=dial.step, value=value, on_change=moved)
        if dial.meaning:
            pieces.note(dial.meaning)
    screen.watch(slider, show)
