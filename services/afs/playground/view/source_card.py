"""The card of the sources, which shows one at a time."""

from dataclasses import replace
from functools import partial

from nicegui import ui

from afs.playground.inputs import Stored
from afs.playground.plan import Plan
from afs.playground.reading import ChosenFace
from afs.playground.state import Slot
from afs.playground.view import pieces
from afs.playground.view.card import Card, Marks, Words
from afs.playground.view.screen import box

Chips = tuple[dict[str, ChosenFace | None], str, bool]  # by letter; the one shown; whether there is room


class SourceCard(Card):
    id, takes_video = "source", False

    def slot(self, plan: Plan) -> Slot | None:
        return plan.state.source

    def put(self, slot: Slot | None) -> None:
        self.visit.change(self.visit.state.with_source(slot))

    def tap(self, face: int) -> None:
        if source := self.visit.state.source:
            self.put(replace(source, face=face))

    def words(self, plan: Plan) -> Words:
        return Words(f"Source {plan.state.letter}", "Whose face to use.", "Tap the one to use.")

    def marks(self, plan: Plan) -> Marks:
        return dict.fromkeys(super().marks(plan), (plan.state.letter, f"source-{plan.state.letter}"))

    def more_buttons(self) -> None:
        with pieces.button("Stored", icon="badge"), ui.menu() as menu, box("popup"):
            pieces.note("The command “afs faces list” gives each ID.")
            field = ui.input("ID of a stored face").props("autofocus outlined dense")

            def use() -> None:
                self.put(Slot(Stored(field.value or "")))
                field.set_value("")
                menu.close()

            field.on("keydown.enter", use, [])
            pieces.button("Use", on_click=use)
        self.screen.follow(self._sources, self._chips)

    def _sources(self, plan: Plan) -> Chips:
        state = plan.state
        faces = {letter: plan.chosen(slot) for letter, slot in state.sources.items()}
        room = bool(state.source and state.free_letter)
        return {state.letter: None} | faces if faces else {}, state.letter, room

    def _chips(self, sources: Chips) -> None:
        faces, shown, room = sources
        with box("chips"):
            for letter, face in sorted(faces.items()):
                name = f"Source {letter}"
                chip = box(f"chip source-{letter}", "button", aria_label=name, aria_pressed=letter == shown)
                with chip.on("click", partial(self.screen.set, letter=letter), []):
                    if face:
                        pieces.thumbnail(face.reading.preview, face.reading.size, face.detection.box)
                    ui.label(letter).classes("tag")
            if room:
                pieces.button(
                    "Another source", "add", lambda: self.visit.change(self.visit.plan.after_adding_source())
                )
