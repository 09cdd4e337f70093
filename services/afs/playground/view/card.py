"""A card that holds an input: its picture with the faces marked, and ways to change it."""

import math
import secrets
from abc import ABC, abstractmethod
from functools import partial
from typing import NamedTuple

from nicegui import events, ui

from afs.playground import wording
from afs.playground.files import Files
from afs.playground.inputs import Generated, Input, Upload
from afs.playground.job import Done, Failed, Status, Working
from afs.playground.plan import Plan
from afs.playground.reading import Reading
from afs.playground.state import Slot
from afs.playground.view import pieces
from afs.playground.view.screen import Screen, box

SEEDS = 100_000  # of generated faces: plenty, and short in a download's name
Marks = dict[int, tuple[str, str]]  # for each chosen face, its tag and the name of its colour


class Words(NamedTuple):
    title: str
    purpose: str
    tap: str  # what a tap on a face does


class Card(ABC):
    id: str
    takes_video: bool

    def __init__(self, screen: Screen, files: Files) -> None:
        self.screen, self.visit, self.files = screen, screen.visit, files
        self.element = box("card", "section", id=self.id)

    @abstractmethod
    def slot(self, plan: Plan) -> Slot | None: ...

    @abstractmethod
    def put(self, slot: Slot | None) -> None: ...

    @abstractmethod
    def tap(self, face: int) -> None: ...

    @abstractmethod
    def words(self, plan: Plan) -> Words: ...

    def marks(self, plan: Plan) -> Marks:
        return {face.index: ("✓", "chosen")} if (face := plan.chosen(self.slot(plan))) else {}

    @abstractmethod
    def more_buttons(self) -> None: ...

    def build(self) -> ui.element:
        with self.element as card:
            card.on("drop", self._file_chosen, js_handler="(e) => offerFile(e.dataTransfer, emit)")
            self.screen.follow(self.words, self._heading)
            # Never drawn afresh, as the browser's dialog may be open on it.
            chooser = box("hidden", "input", type="file")
            chooser.on("change", self._file_chosen, js_handler="(e) => offerFile(e.target, emit)")
            self._open_chooser = f"() => getHtmlElement({chooser.id}).click()"
            self._well()
            self.screen.follow(self._caption, pieces.note)
            with box("buttons"):
                pieces.button("Choose", icon="upload").on("click", js_handler=self._open_chooser)
                pieces.button("Generate", "casino", self._generate).tooltip("A face that does not exist")
                self.more_buttons()
        return card

    def _well(self) -> None:
        with box("well") as well:
            self.screen.follow(self._status, self._contents)
            with self.screen.show_if(box("corner"), self.slot):
                zoom = pieces.icon_button("Enlarge", "fullscreen", lambda: well.classes(toggle="enlarged"))
                zoom.classes("enlarge").tooltip("Fill the screen, to tap a small face")
                pieces.icon_button("Remove", "close", lambda: self.put(None)).classes("remove")

    def _file_chosen(self, event: events.GenericEventArguments) -> None:
        name, size, number = event.args

        async def send(address: str) -> None:
            await event.client.run_javascript(f"sendFile({number:d}, '{address}')", timeout=math.inf)

        self.put(Slot(Upload(name, size, partial(self.files.receive, send), self.takes_video)))

    def _generate(self) -> None:
        self.put(Slot(Generated(secrets.randbelow(SEEDS))))

    def _heading(self, words: Words) -> None:
        with box("heading"):
            ui.html(words.title, tag="h2")
            pieces.note(words.purpose)

    def _status(self, plan: Plan) -> tuple[Input, Status[Reading]] | None:
        return (slot.input, plan.statuses[slot.input]) if (slot := self.slot(plan)) else None

    def _contents(self, held: tuple[Input, Status[Reading]] | None) -> None:
        match held:
            case None:
                with box("message empty", "button").on("click", js_handler=self._open_chooser):
                    ui.icon("add_photo_alternate", size="lg")
                    ui.label("Choose a file, or drop it here")
            case given, Working(percent):
                pieces.busy(f"{'Reading' if percent is None else 'Uploading'} {given.name}", percent)
            case _, Failed() as failed:
                pieces.failure(self.screen, failed)
            case _, Done(reading):
                with pieces.frame(reading.size):
                    pieces.picture(reading.preview, reading.name)
                    self.screen.follow(self.marks, partial(self._faces, reading))

    def _faces(self, reading: Reading, marks: Marks) -> None:
        for face in reading.faces:
            tag, colour = marks.get(face.index, ("", "unusable" if face.problem else "plain"))
            name = f"Face {face.index}" + (face.problem and f" is {wording.reason(face.problem)}")
            mark = box(f"face {colour}", "button", title=name, aria_label=name, aria_pressed=bool(tag))
            with pieces.placed(mark, face.box, reading.size):
                ui.label(f"{face.index} {tag}" if len(reading.faces) > 1 else tag).classes("tag")
            if face.problem:
                mark.props("disabled")
            else:
                mark.on("click", partial(self.tap, face.index), [])

    def _caption(self, plan: Plan) -> str:
        if not (reading := plan.reading(slot := self.slot(plan))):
            return slot.input.name if slot else ""
        if reading.video and not reading.faces:
            return f"{reading.name}: no face in its first seconds. A swap takes the person who is seen most."
        if not reading.faces:
            return f"{reading.name}: no face was found."
        found = f"{reading.name}: {wording.counted(len(reading.faces), 'face')}"
        lines = [f"{found} in this frame." if reading.video else f"{found}."]
        lines += [self.words(plan).tap] if len(reading.faces) > 1 else []
        lines += [f"Face {f.index} is {wording.reason(f.problem)}." for f in reading.faces if f.problem][:3]
        return " ".join(lines)
