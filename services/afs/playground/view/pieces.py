"""Small things that both inputs and results are drawn with."""

from collections.abc import Callable
from pathlib import Path

from nicegui import ui

from afs.playground.files import address
from afs.playground.job import Failed
from afs.playground.view.screen import Screen, box
from afs.sdk.results import Box

CLOSE_UP = 1.3  # the side of a face's thumbnail, over the face's own


def frame(size: tuple[int, int]) -> ui.element:
    """As large as fits, in a picture's exact shape, so that marks can be placed on it in percent."""
    return box("frame").style(f"--shape: {size[0] / size[1]}")


def picture(path: Path, description: str) -> ui.element:
    return box("picture", "img", src=address(path), alt=description, draggable=False)


def placed(element: ui.element, place: Box, size: tuple[int, int]) -> ui.element:
    left, top, right, bottom = (100 * edge / side for edge, side in zip(place, size * 2, strict=True))
    return element.style(f"left: {left}%; top: {top}%; width: {right - left}%; height: {bottom - top}%")


def thumbnail(path: Path, size: tuple[int, int], face: Box) -> None:
    side = round(CLOSE_UP * max(face.right - face.left, face.bottom - face.top))
    left, top = (face.left + face.right - side) // 2, (face.top + face.bottom - side) // 2
    with box("thumbnail"):
        placed(picture(path, ""), Box(-left, -top, size[0] - left, size[1] - top), (side, side))


def button(
    label: str = "", icon: str | None = None, on_click: Callable[[], object] | None = None
) -> ui.button:
    return ui.button(label, icon=icon, on_click=on_click, color=None).props("flat no-caps")


def icon_button(name: str, icon: str, on_click: Callable[[], object]) -> ui.button:
    return button(icon=icon, on_click=on_click).props(f'round dense aria-label="{name}"')


def note(text: str) -> ui.label:
    return ui.label(text).classes("note")


def busy(text: str, percent: int | None) -> None:
    with box("message", role="status"):
        if percent is None:
            ui.spinner(size="md")
        else:
            ui.circular_progress(percent, max=100, size="md", show_value=False)
        ui.label(f"{text}…" if percent is None else f"{text}: {percent}%")


def failure(screen: Screen, failed: Failed) -> None:
    with box("message failure", role="alert"):
        ui.icon("error_outline", size="sm")
        ui.label(f"{failed.message}.")
        if failed.temporary:
            button("Try again", on_click=screen.visit.try_again)
