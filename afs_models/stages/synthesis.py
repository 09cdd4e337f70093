"""The synthesis stage: render each face, composite it, score it, and write the picture."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from afs_models.compositing.canvas import Canvas
from afs_models.compositing.compositor import Site
from afs_models.cores import side_by_side
from afs_models.errors import naming
from afs_models.latent import ROWS, WIDTH
from afs_models.media.credentials import Credentials
from afs_models.methods import Method
from afs_models.networks.prepacking import prepacked
from afs_models.packs.pack import Pack
from afs_models.rendering.renderer import Render, Renderer, RenderRequest, Target
from afs_models.safeguards.hiding import hide
from afs_models.stages.editing import Editing, edit_requests
from afs_models.stages.jobs import FaceToRender, Synthesised, SynthesisJob
from afs_models.stages.scoring import Scoring
from afs_models.stages.writing import written


class Synthesis:
    def __init__(self, pack: Pack, credentials: Credentials | None = None) -> None:
        self.pack, self.credentials = pack, credentials
        self.generator, self.fitter = prepacked(pack.generator()), pack.fitter()
        self.compositor = pack.compositor()
        self.scoring = Scoring(pack, pack.recogniser, self.fitter)
        self.editing = Editing(self.compositor, self.scoring)
        self._renderers: dict[Method, Renderer] = {}

    def renderer(self, method: Method) -> Renderer:
        if method not in self._renderers:
            self._renderers[method] = self.pack.renderer(method, self.generator, self.fitter)
        return self._renderers[method]

    def __call__(self, jobs: Sequence[SynthesisJob]) -> list[Synthesised]:
        sites = [self._sites(job) for job in jobs]
        requests: dict[Method, list[RenderRequest]] = {}
        for job, own in zip(jobs, sites, strict=True):
            requests.setdefault(job.method, []).extend(_requests(job, own))
        renders = {method: self.renderer(method)(batch) for method, batch in requests.items()}
        results = []
        for job, own in zip(jobs, sites, strict=True):
            method = renders[job.method]
            paste = self.editing if job.edit else self._composited
            arrays = paste(job, own, method) if job.composite else self._framed(job, next(method))
            results.append(written(arrays, job, self.credentials))
        return results

    def warm_up(self) -> None:
        self([SynthesisJob([FaceToRender(np.zeros((ROWS, WIDTH), np.float32))], "faces")])
        for method in self.pack.manifest.methods:
            self.renderer(method)

    def _sites(self, job: SynthesisJob) -> list[Site]:
        if not (job.composite and job.photo):
            return []
        targets = (face.target for face in job.faces if face.target)
        return [self.compositor.site(job.photo.pixels, target.square, target.mesh) for target in targets]

    def _framed(self, job: SynthesisJob, render: Render) -> Synthesised:
        face = self.scoring.framed(replace(job.faces[0], code=render.code), render.frame, render.mesh)
        return Synthesised([face], pixels=render.frame, matte=np.full(render.frame.shape[:2], 255, np.uint8))

    def _composited(self, job: SynthesisJob, sites: Sequence[Site], renders: Iterator[Render]) -> Synthesised:
        assert job.photo, "a job that composites has a photo"
        canvas, pasted = Canvas(job.photo.pixels), []
        for earlier in job.done:
            assert earlier.cutout, "a face that is done was cut out"
            canvas.add(earlier.cutout)
        for face, site in zip(job.faces, sites, strict=True):
            assert face.target, "and a target for each face"
            render, others = next(renders), face.target.others
            self.compositor.paste(
                canvas, site, render.frame, render.mesh, others=others, replace_eyes=job.replace_eyes
            )
            pasted.append(replace(face, code=render.code))
        disguised = partial(self.scoring.disguised, original=job.photo.pixels)
        score = disguised if job.replace_eyes else self.scoring.pasted
        faces = side_by_side(lambda face: score(face, canvas.pixels, canvas.matte), pasted)
        if job.cut_out:
            cutouts = canvas.cutouts[len(job.done) :]
            faces = [replace(face, cutout=cutout) for face, cutout in zip(faces, cutouts, strict=True)]
        with naming(job.photo.label):
            if job.restraint:  # each pasting was judged whole, and each likeness is of what remains
                job.restraint.apply(canvas, job.photo.pixels, [site.mesh for site in sites])
                remains = (self.scoring.pasted(face, canvas.pixels, canvas.matte) for face in pasted)
                faces = [
                    replace(face, pasting=whole.pasting) for face, whole in zip(remains, faces, strict=True)
                ]
            blurred = [hide(canvas.pixels, canvas.matte, shape, job.hiding) for shape in job.hidden]
        faces = sorted([*job.done, *faces], key=lambda face: face.index) if job.done else faces
        return Synthesised(faces, blurred, pixels=canvas.pixels, matte=canvas.matte)


def _requests(job: SynthesisJob, sites: Sequence[Site]) -> Iterator[RenderRequest]:
    for n, face in enumerate(job.faces):
        if job.edit:
            yield from edit_requests(face, sites[n])
            continue
        request = RenderRequest(face.code, landmarks=job.landmarks)
        if job.photo and (target := face.target):
            request = replace(
                request, target=Target(job.photo.pixels, target.square, target.mesh, target.latent.code)
            )
        yield replace(request, window=sites[n].window, side=sites[n].side) if sites else request
