"""The playground: a page over any engine. It only calls the engine and shows what comes back."""

import html
import os
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr
from gradio.processing_utils import save_bytes_to_cache

from afs.sdk.engine import Engine
from afs.sdk.results import Face, Result
from afs_models import limits
from afs_models.arithmetic import PARTS, Move
from afs_models.errors import AfsError
from afs_models.media.photo import Photo
from afs_models.methods import Method

SLIDERS = 4  # directions of each part
KEPT = 600  # seconds, after which an upload or a result is deleted
BUTTONS: list[Any] = ["download", "fullscreen"]


def plainly(action: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(action)
    def shown(*args: Any) -> Any:
        try:
            return action(*args)
        except AfsError as error:
            text = str(error)
            raise gr.Error(html.escape(f"{text[:1].upper()}{text[1:]}."), print_exception=False) from None

    return shown


@dataclass(frozen=True)
class Chosen:
    """A photo's faces, inverted once, and which of them is meant."""

    photo: bytes
    faces: list[Face]
    index: int = 0

    @property
    def face(self) -> Face:
        return self.faces[self.index]


class Playground:
    def __init__(self, engine: Engine, scratch: Path) -> None:
        self.engine, self.scratch = engine, scratch

    def file(self, result: Result) -> str:
        """The engine's own file, so that what is downloaded keeps its marks."""
        return str(save_bytes_to_cache(result.data, f"afs.{result.format}", str(self.scratch)))

    def picker(self, name: str) -> gr.State:
        chosen = gr.State(None, time_to_live=6 * KEPT)
        with gr.Column(min_width=240, elem_id=name.lower().replace(" ", "-")):
            photo = gr.Image(label=name, type="filepath", image_mode=None, sources=["upload"], height=300)
            faces = gr.Gallery(
                label="Pick a face",
                columns=4,
                height=120,
                allow_preview=False,
                fit_columns=False,
                buttons=[],
                visible=False,
            )
            count = gr.Markdown()
            draw = gr.Button("Draw a generated face", size="sm")

        @plainly
        def found(path: str | None) -> tuple[Chosen | None, gr.Gallery, str]:
            if not path:
                return None, gr.Gallery(None, visible=False), ""
            data = Path(path).read_bytes()
            seen, picture = self.engine.find(data), Photo.decode(data).image()
            crops = [picture.crop(face.box) for face in seen]
            return (
                Chosen(data, seen),
                gr.Gallery(crops, visible=len(seen) > 1, selected_index=0),
                f"Faces found: {len(seen)}",
            )

        def picked(current: Chosen, event: gr.SelectData) -> Chosen:
            return replace(current, index=event.index)

        photo.change(lambda: (None, ""), None, [chosen, count]).then(found, photo, [chosen, faces, count])
        faces.select(picked, chosen, chosen)
        draw.click(
            plainly(lambda: self.file(self.engine.sample(secrets.randbits(32), format="jpeg"))), None, photo
        )
        return chosen

    def page(self) -> gr.Blocks:
        with gr.Blocks(title="AFS", analytics_enabled=False, delete_cache=(60, KEPT)) as page:
            gr.Markdown("# AFS\nUse only photos of people who have agreed to it.")
            with gr.Row():
                source, target = self.picker("Source"), self.picker("Target")
                with gr.Column(min_width=240, elem_id="result"):
                    result = gr.Image(label="Swap", interactive=False, buttons=BUTTONS, height=300)
                    likeness = gr.Markdown()
                    method = gr.Radio([("AFS", "afs"), ("HiRes", "hires")], value="afs", show_label=False)
                    gr.Button("Swap", variant="primary").click(
                        self.swap, [source, target, method], [result, likeness]
                    )
            with gr.Tab("Mix and edit"), gr.Row():
                with gr.Column():
                    sliders = [
                        gr.Slider(0, 1, 0, label="Identity: from source to target"),
                        gr.Slider(0, 1, 1, label="Style: from source to target"),
                    ]
                    with gr.Row():
                        sliders += [
                            gr.Slider(-3, 3, 0, label=f"{part.capitalize()} direction {n}", min_width=200)
                            for part in PARTS
                            for n in range(SLIDERS)
                        ]
                mixed = gr.Image(label="Mix", interactive=False, buttons=BUTTONS, height=420, elem_id="mix")
                moved = [slider.input for slider in sliders]
                gr.on(
                    moved,
                    self.mix,
                    [source, target, *sliders],
                    mixed,
                    trigger_mode="always_last",
                    show_progress="minimal",
                )
            with gr.Tab("Decompose"):
                button = gr.Button("Decompose the source")
                with gr.Row(elem_id="parts"):
                    parts = [
                        gr.Image(label=name, interactive=False, buttons=BUTTONS)
                        for name in ("Reconstruction", "Identity", "Style")
                    ]
                button.click(self.decompose, source, parts)
        return page

    @plainly
    def swap(self, source: Chosen | None, target: Chosen | None, method: Method) -> tuple[str, str]:
        who, where = _given(source, "source"), _given(target, "target")
        result = self.engine.swap(who.face, where.photo, face=where.face, format="png", method=method)
        return self.file(result), f"Likeness to the source: **{result.faces[0].likeness:.2f}**"

    @plainly
    def mix(
        self, source: Chosen | None, target: Chosen | None, identity: float, style: float, *sigmas: float
    ) -> str:
        a, b = _given(source, "source").face, _given(target, "target").face
        result = self.engine.mix(
            [(a, 1 - identity), (b, identity)], [(a, 1 - style), (b, style)], format="jpeg"
        )
        moves = [Move(PARTS[n // SLIDERS], n % SLIDERS, value) for n, value in enumerate(sigmas) if value]
        return self.file(self.engine.edit(result.latent, moves, format="jpeg") if moves else result)

    @plainly
    def decompose(self, source: Chosen | None) -> list[str]:
        return [
            self.file(part) for part in self.engine.decompose(_given(source, "source").face, format="jpeg")
        ]


def _given(chosen: Chosen | None, name: str) -> Chosen:
    if chosen is None:
        raise AfsError(f"add a {name} photo with a face first")
    return chosen


def run(engine: Engine, host: str, port: int) -> None:
    with TemporaryDirectory() as scratch:
        os.environ["GRADIO_TEMP_DIR"] = scratch  # so that whatever is left goes when we stop
        page = Playground(engine, Path(scratch)).page()
        page.launch(
            server_name=host,
            server_port=port,
            share=False,
            max_file_size=limits.PHOTO_BYTES,
            theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            footer_links=[],
            ssr_mode=False,
        )
