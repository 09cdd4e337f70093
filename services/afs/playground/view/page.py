"""The whole page: its header, and where each part goes."""

from functools import partial
from pathlib import Path

from nicegui import ui

from afs.playground.files import Files
from afs.playground.inputs import Generated
from afs.playground.state import Slot, Tool
from afs.playground.view import controls, pieces, results
from afs.playground.view.screen import Screen, box
from afs.playground.view.source_card import SourceCard
from afs.playground.view.target_card import TargetCard
from afs.playground.visit import Visit
from afs.sdk.sheets import DEMO_SEEDS

HERE = Path(__file__).parent
TOOLS: dict[Tool, str] = {
    "swap": "Put one person's face on another, in a photo or a video.",
    "edit": "Change the age, the smile or the turn of one face in a photo.",
    "anonymise": "Replace or hide the faces in a photo or a video, with a report of each.",
    "mix": "Blend the identities and the styles of two faces.",
    "decompose": "Split a face into its identity and its style, the two things that a swap adds up.",
}


def build(visit: Visit, files: Files) -> None:
    ui.add_css(HERE / "page.css")
    ui.add_head_html(f"<script>{(HERE / 'uploads.js').read_text()}</script>")
    ui.colors(primary="#5b5bd6")
    screen = Screen(visit)
    _header(screen)
    with box("layout", "main"):
        with box("cards"):
            source, target = SourceCard(screen, files).build(), TargetCard(screen, files).build()
            screen.show_if(source, lambda plan: plan.state.tool not in ("edit", "anonymise"))
            screen.show_if(target, lambda plan: plan.state.tool != "decompose")
        results.build(screen)
        with box("card", "section", id="controls") as card:
            screen.follow(lambda plan: plan.state.tool, partial(controls.build, screen))
        screen.show_if(card, lambda plan: plan.state.tool != "decompose")
    with box("footer", "footer"):
        pieces.note(
            "Use only photos of people who have agreed to it. Results are marked as synthetic. "
            "Photos are deleted after ten minutes without use."
        )


def _header(screen: Screen) -> None:
    visit = screen.visit

    def example() -> None:
        source, target = (Slot(Generated(seed)) for seed in DEMO_SEEDS)
        visit.change(visit.state.with_source(source).with_target(target))

    with box("header", "header"):
        ui.html("AFS", tag="h1")
        with ui.tabs().props("no-caps dense") as tabs:
            for tool in TOOLS:
                ui.tab(tool, tool.capitalize())
        tabs.set_value(visit.state.tool).on_value_change(lambda event: screen.set(tool=event.value))
        button = pieces.button("Try an example", icon="auto_awesome", on_click=example).classes("main")
        screen.show_if(button, lambda plan: not plan.inputs)
        button = pieces.button("Delete my photos", "delete", lambda: visit.change(visit.state.emptied()))
        screen.show_if(button, lambda plan: plan.inputs)
    screen.follow(lambda plan: TOOLS[plan.state.tool], ui.label)
    with screen.show_if(box("banner", role="status"), lambda plan: plan.state.forgotten):
        ui.label("Your photos and results were deleted, after ten minutes without use.")
