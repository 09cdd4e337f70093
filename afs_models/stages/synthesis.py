"""Codes in W+ -> pictures: drawn, pasted into their targets, scored, marked and encoded."""

import io
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from PIL import Image

from afs_models.compositing.canvas import Canvas
from afs_models.compositing.composite import SIDE, FramePaster, MeshPaster, Paste
from afs_models.geometry.landmarks import mesh_square
from afs_models.geometry.square import Pixels, Points, box
from afs_models.geometry.tensors import to_pixels
from afs_models.latent import ROWS, WIDTH, Code, Latent
from afs_models.media import encode
from afs_models.media.credentials import Credentials
from afs_models.media.photo import Photo
from afs_models.media.picture import Picture
from afs_models.networks.window import FRAME, Window
from afs_models.packs.pack import Pack
from afs_models.safeguards.protection import DISGUISED, matches
from afs_models.stages.hires import HiResSwapper
from afs_models.stages.jobs import Drawing, Face, HiResJob, Rendering, SynthesisJob

GPU_BATCH = 8


class Synthesis:
    def __init__(self, pack: Pack, credentials: Credentials | None = None) -> None:
        self.pack, self.credentials = pack, credentials
        self.generator, self.fitter, self.recogniser = pack.generator(), pack.fitter(), pack.recogniser()
        self.paster = MeshPaster(self.fitter, pack.hands()) if pack.compact else FramePaster(pack.parser())

    @cached_property
    def hires(self) -> HiResSwapper:
        return HiResSwapper(self.pack, self.generator, self.fitter)

    def __call__(self, jobs: Sequence[SynthesisJob | HiResJob]) -> list[Rendering]:
        drawn = iter(self._draw([job for job in jobs if isinstance(job, SynthesisJob)]))
        return [next(drawn) if isinstance(job, SynthesisJob) else self._by_hires(job) for job in jobs]

    def warm_up(self) -> None:
        self([SynthesisJob([Drawing(np.zeros((ROWS, WIDTH), np.float32))], None)])
        if self.pack.manifest.hires:
            _ = self.hires

    def _draw(self, jobs: Sequence[SynthesisJob]) -> list[Rendering]:
        plans = [[self._plan(job, drawing) for drawing in job.drawings] for job in jobs]
        codes = [drawing.code for job in jobs for drawing in job.drawings]
        frames = self._frames(codes, [window for plan in plans for window, _ in plan])
        results = []
        for job, plan in zip(jobs, plans, strict=True):
            photo = job.canvas.photo if job.canvas else Photo(np.zeros((SIDE, SIDE, 3), np.uint8))
            canvas = Canvas(photo.pixels)
            for _, paste in plan:
                paste(canvas, next(frames))
            results.append(self._finish(job, photo, canvas))
        return results

    def _by_hires(self, job: HiResJob) -> Rendering:
        target = job.canvas.photo
        photo = target if job.composite else Photo(np.zeros((SIDE, SIDE, 3), np.uint8))
        canvas, drawings = Canvas(photo.pixels), []
        for place in job.places:
            code, frame = self.hires(job.source.code, target.pixels, place, job.landmarks)
            paste = (
                self.paster.plan(target.pixels, place.square, place.mesh)[1]
                if job.composite
                else Canvas.cover
            )
            paste(canvas, frame)
            drawings.append(Drawing(code, place if job.composite else None, job.source.embedding))
        return self._finish(SynthesisJob(drawings, job.output, job.canvas), photo, canvas)

    def _plan(self, job: SynthesisJob, drawing: Drawing) -> tuple[Window, Paste]:
        """The part of the frame that is needed, and how it gets onto the canvas."""
        if job.canvas and drawing.place:
            return self.paster.plan(job.canvas.photo.pixels, drawing.place.square, drawing.place.mesh)
        return FRAME, Canvas.cover

    def _frames(self, codes: Sequence[Code], windows: Sequence[Window]) -> Iterator[Pixels]:
        """Each frame is drawn inside its own window alone, whatever shares its batch."""
        size = GPU_BATCH if self.pack.device.type == "cuda" else 1  # a CPU's cache holds one at best
        for start in range(0, len(codes), size):
            edges = np.array(windows[start : start + size])
            shared = Window(*edges[:, :2].min(0).tolist(), *edges[:, 2:].max(0).tolist())
            w = torch.from_numpy(np.stack(codes[start : start + size])).to(self.pack.device)
            with torch.inference_mode(), self.pack.autocast():
                parts = to_pixels(self.generator(w, shared))
            for part, window in zip(parts, windows[start:], strict=False):
                drawn, frame = np.full((2, SIDE, SIDE, 3), 128, np.uint8)
                drawn[shared.slices(SIDE)] = part
                frame[window.slices(SIDE)] = drawn[window.slices(SIDE)]
                yield frame

    def _face(self, drawing: Drawing, pixels: Pixels) -> tuple[Face, Points]:
        place = drawing.place
        mesh = place.mesh if place else self.fitter.fit_aligned(pixels)[0]
        [embedding] = self.recogniser.embed(pixels, [mesh])
        likeness = None if drawing.source is None else self.recogniser.likeness(embedding, drawing.source)
        latent = Latent(drawing.code, self.pack.manifest.space, embedding)
        return Face(place.index if place else 0, box(mesh, pixels.shape), likeness, latent), mesh

    def _finish(self, job: SynthesisJob, photo: Photo, canvas: Canvas) -> Rendering:
        faces, hidden = [], list(job.hidden or ())
        for drawing in job.drawings:
            face, mesh = self._face(drawing, canvas.pixels)
            before = drawing.place.latent.embedding if drawing.place and job.hidden is not None else None
            if before is not None and matches(face.latent.embedding, before[None], DISGUISED):
                hidden.append(mesh_square(mesh))
            else:
                faces.append(face)
        blurred = [canvas.blur(square) for square in hidden]
        if job.output is None:
            return Rendering(faces)
        format = job.output.format or ("jpeg" if photo.lossy else "png")
        source_type = encode.COMPOSITE if job.canvas else encode.GENERATED
        picture = Picture.of(photo.showing(canvas.pixels), format, source_type, self.credentials)
        matte = io.BytesIO()
        if job.output.matte:
            Image.fromarray(canvas.matte).save(matte, "png")
        return Rendering(faces, picture, matte.getvalue(), blurred)
