"""The synthesis stage's work on a video: render its keys, and paste one person into a stretch of frames."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from afs_models.compositing.canvas import Canvas
from afs_models.compositing.compositor import window_around
from afs_models.cores import in_rounds, side_by_side
from afs_models.geometry.landmarks import ffhq_square
from afs_models.geometry.square import Pixels, box
from afs_models.latent import Latent
from afs_models.operations.outcomes import fault
from afs_models.rendering.renderer import RenderRequest
from afs_models.stages.jobs import FaceToRender, InvertedFace, RenderedFace
from afs_models.stages.synthesis import Synthesis
from afs_models.video.jobs import FaceToPaste, KeyRender, PastedFace, PastingJob, RenderJob, Steps
from afs_models.video.morph import Morph

Morphs = dict[tuple[KeyRender, KeyRender], Morph]


class Pasting:
    def __init__(self, synthesis: Synthesis) -> None:
        self.synthesis, self.compositor = synthesis, synthesis.compositor

    def __call__(self, job: RenderJob | PastingJob) -> Steps[KeyRender | list[PastedFace]]:
        if isinstance(job, RenderJob):
            return self._render(job)
        return (yield from self._paste(job))

    def _render(self, job: RenderJob) -> KeyRender:
        request = RenderRequest(job.code)
        if self.synthesis.pack.blueprint.compositor == "mesh":  # the others choose their part by the photo
            square = ffhq_square(job.mesh)
            window = window_around(square.from_photo(job.mesh), margin=1)
            request = replace(request, window=window, side=square.side)
        [render] = self.synthesis.renderer("afs")([request])
        return KeyRender(render.frame, render.mesh, render.code)

    def _paste(self, job: PastingJob) -> Steps[list[PastedFace]]:
        morphs = {pair: Morph(*pair) for pair in {face.renders for face in job.faces if face.share}}
        canvases: list[Canvas] = []
        for pasted in in_rounds(partial(self._pasted, job, morphs), job.faces):
            canvases += pasted
            yield

        def scored(n: int) -> tuple[int, RenderedFace]:
            return n, self._scores(job, job.faces[n], canvases[n])

        # Unless anonymising, the two ends speak for the frames between them, as long as they pass.
        scores = dict(side_by_side(scored, list({0, len(canvases) - 1})))
        if job.anonymising or any(map(fault, scores.values())):
            for more in in_rounds(scored, range(1, len(canvases) - 1)):
                scores.update(more)
                yield
        return [_change(face.patch, canvases[n], scores.get(n)) for n, face in enumerate(job.faces)]

    def _pasted(self, job: PastingJob, morphs: Morphs, face: FaceToPaste) -> Canvas:
        first = face.renders[0]
        frame, mesh = morphs[face.renders].at(face.share) if face.share else (first.frame, first.mesh)
        canvas, site = Canvas(face.patch), self.compositor.site(face.patch, ffhq_square(face.mesh), face.mesh)
        self.compositor.paste(canvas, site, frame, mesh, others=face.others, replace_eyes=job.anonymising)
        return canvas

    def _scores(self, job: PastingJob, face: FaceToPaste, canvas: Canvas) -> RenderedFace:
        mesh, code = face.mesh, face.renders[0].code
        latent, scoring = Latent(code, embedding=job.person), self.synthesis.scoring
        target = InvertedFace(0, box(mesh, face.patch.shape), ffhq_square(mesh), mesh, latent)
        score = partial(scoring.disguised, original=face.patch) if job.anonymising else scoring.pasted
        return score(FaceToRender(code, target), canvas.pixels, canvas.matte)


def _change(patch: Pixels, canvas: Canvas, scores: RenderedFace | None) -> PastedFace:
    x, y, width, height = cv2.boundingRect(canvas.matte)
    region = np.s_[y : y + height, x : x + width]
    return PastedFace(canvas.pixels[region].astype(np.int16) - patch[region], (x, y), scores)
