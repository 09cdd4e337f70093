"""Keeps the parts of a page in step with its visit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from nicegui import ui

from afs.playground.plan import Plan
from afs.playground.visit import Visit

T = TypeVar("T")


class Screen:
    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        self._watchers: list[tuple[ui.element, Callable[[Plan], None]]] = []
        visit.on_change = self._refresh

    def set(self, **fields: Any) -> None:
        self.visit.change(replace(self.visit.state, **fields))

    def watch(self, element: ui.element, update: Callable[[Plan], Any]) -> None:
        """Call `update` now, and after each change for as long as the element is there."""
        self._watchers.append((element, update))
        update(self.visit.plan)

    def follow(self, select: Callable[[Plan], T], draw: Callable[[T], Any]) -> None:
        """A part that is drawn afresh whenever what `select` gives has changed."""
        part, drawn = box("part"), list[T]()

        def update(plan: Plan) -> None:
            if [value := select(plan)] != drawn:
                drawn[:] = [value]
                with part.clear():
                    draw(value)

        self.watch(part, update)

    def show_if(self, element: ui.element, condition: Callable[[Plan], object]) -> ui.element:
        self.watch(element, lambda plan: element.set_visibility(bool(condition(plan))))
        return element

    def _refresh(self) -> None:
        for element, update in list(self._watchers):
            if not element.is_deleted:
                update(self.visit.plan)
        self._watchers = [(element, update) for element, update in self._watchers if not element.is_deleted]


def box(classes: str, tag: str = "div", **attributes: object) -> ui.element:
    """A plain element. Its attributes are not parsed, so they can hold a visitor's text."""
    element = ui.element(tag).classes(classes)
    element.props.update({name.replace("_", "-"): value for name, value in attributes.items()})
    return element
