"""The part of the synthesis stage that puts an edit into its photo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from afs_models.compositing.canvas import Canvas
from afs_models.compositing.compositor import Compositor, Site
from afs_models.compositing.head_warp import warp_head
from afs_models.compositing.motion import reshaped, turn_knots, turned
from afs_models.compositing.transfer import Change, Drawn, transfer
from afs_models.rendering.renderer import Render, RenderRequest
from afs_models.stages.jobs import FaceToRender, Pasting, Synthesised, SynthesisJob
from afs_models.stages.scoring import Scoring

ROUNDING = 1e-3  # a code that went through a linear form differs from itself by less


def edit_requests(face: FaceToRender, site: Site) -> list[RenderRequest]:
    """The face before and after, unless it is only to be turned."""
    assert face.target, "an edit is of a face in a photo"
    codes = (face.target.latent.code, face.code)
    unchanged = np.allclose(*codes, atol=ROUNDING)
    return [] if unchanged else [RenderRequest(code, side=site.side) for code in codes]


@dataclass(frozen=True)
class Editing:
    compositor: Compositor
    scoring: Scoring

    def __call__(self, job: SynthesisJob, sites: Sequence[Site], renders: Iterator[Render]) -> Synthesised:
        assert job.photo and job.edit, "a job that edits has a photo"
        canvas, edit, faces = Canvas(job.photo.pixels), job.edit, []
        for face, site in zip(job.faces, sites, strict=True):
            assert face.target, "and a target for each face"
            mesh, others = site.mesh, face.target.others
            if edit_requests(face, site):
                before, after = (Drawn(render.frame, render.mesh) for render in islice(renders, 2))
                self.compositor.paste(trial := Canvas(canvas.pixels), site, before.frame, before.mesh)
                goal = reshaped(mesh, before.mesh, after.mesh, edit.keep_mouth)
                transfer(canvas, Change(before, after, mesh, goal), trial.matte, others)
                mesh = goal
            if edit.yaw or edit.pitch:
                warp_head(canvas, mesh, *turn_knots(mesh, edit.yaw, edit.pitch), others)
                mesh = turned(mesh, mesh, edit.yaw, edit.pitch)
            edited = replace(face, code=face.code + edit.offset, target=replace(face.target, mesh=mesh))
            scored = self.scoring.pasted(edited, canvas.pixels, canvas.matte)
            # An edit need replace nothing, and its mesh is only foreseen, but it must leave a face.
            faces.append(replace(scored, pasting=scored.pasting and Pasting(1, scored.pasting.presence, 0)))
        return Synthesised(faces, pixels=canvas.pixels, matte=canvas.matte)
