"""The second pass, as far as the stages take it: each frame with the faces that could be pasted into it."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from afs_models.arithmetic import Form, Terms
from afs_models.geometry.landmarks import ffhq_square, mesh_square
from afs_models.geometry.square import CORNERS, Pixels, Points, Square, box
from afs_models.latent import Code
from afs_models.media.video_frame import ShownFrame
from afs_models.video.background import Submit, ahead
from afs_models.video.jobs import FaceToPaste, KeyRender, PastedFace, PastingJob, RenderJob, VideoStages
from afs_models.video.people import Person
from afs_models.video.placing import Placed, Placing
from afs_models.video.stretches import stretches

MOST_STRETCHES = 16  # in flight, which bounds memory however many replicas there are


@dataclass(frozen=True, repr=False)
class DraftFace(PastedFace):
    """Its corner is in the frame."""

    square: Square  # around the face


@dataclass(frozen=True, repr=False)
class Draft:
    frame: ShownFrame  # as yet unchanged
    faces: dict[Person, DraftFace] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Role:
    """A person's code in each key is `offset` plus `style` times their style there."""

    offset: Code
    style: float = 1

    @classmethod
    async def of(cls, stages: VideoStages, identity: Terms, style: float = 1) -> "Role":
        """A form is linear about the mean face, so the identity's part of it is computed once."""
        mean, code = await stages.style([Form(), Form(identity)])
        return cls(code - mean, style)


@dataclass(frozen=True, repr=False)
class _Patch:
    """The part of a frame that goes to a replica."""

    draft: Draft
    pixels: Pixels
    corner: tuple[int, int]
    placed: Placed
    renders: tuple[Future[KeyRender], ...]

    async def to_paste(self) -> FaceToPaste:
        first, second = [await asyncio.wrap_future(render) for render in self.renders]
        mesh = self.placed.mesh - np.array([*self.corner, 0], np.float32)
        others = [outline - np.array(self.corner, np.float32) for outline in self.placed.others]
        return FaceToPaste(self.pixels, mesh, others, (first, second), self.placed.share)


@dataclass(repr=False)
class Drafting:
    """No job depends on another's frames, so any replica can take any stretch, and leaves no join."""

    stages: VideoStages
    submit: Submit
    placing: Placing
    roles: Mapping[Person, Role]
    anonymising: bool
    _renders: dict[tuple[Person, int], Future[KeyRender]] = field(default_factory=dict)

    def __call__(self, frames: Iterable[ShownFrame]) -> Iterator[Draft]:
        begun = map(self._begin, stretches(frames))
        for drafts, jobs in ahead(begun, lambda: min(2 * self.stages.replicas(), MOST_STRETCHES)):
            for job in jobs:
                job.result()
            yield from drafts

    def _begin(self, stretch: list[ShownFrame]) -> tuple[list[Draft], list[Future[None]]]:
        drafts, patches = [Draft(frame) for frame in stretch], defaultdict[Person, list[_Patch]](list)
        for draft in drafts:
            for person, placed in self.placing.placed(draft.frame.number, self.roles).items():
                patches[person].append(self._patch(draft, person, placed))
            draft.frame.forget_pixels()
        used = {
            (person, key) for person, own in patches.items() for patch in own for key in patch.placed.keys
        }
        self._renders = {name: self._renders[name] for name in used}
        return drafts, [self.submit(self._paste(person, own)) for person, own in patches.items()]

    def _patch(self, draft: Draft, person: Person, placed: Placed) -> _Patch:
        for key in placed.keys:
            if (person, key) not in self._renders:
                code, mesh = self.placing.key(key, person)
                self._renders[person, key] = self.submit(self._render(self.roles[person], code, mesh))
        pixels = draft.frame.pixels
        left, top, right, bottom = box(ffhq_square(placed.mesh).to_photo(CORNERS), pixels.shape)
        renders = tuple(self._renders[person, key] for key in placed.keys)
        return _Patch(draft, pixels[top:bottom, left:right].copy(), (left, top), placed, renders)

    async def _render(self, role: Role, code: Code, mesh: Points) -> KeyRender:
        [styled] = await self.stages.style([Form(styles=[(role.style, code)])])
        return await self.stages.render(RenderJob(role.offset + styled, mesh))

    async def _paste(self, person: Person, patches: list[_Patch]) -> None:
        job = PastingJob([await patch.to_paste() for patch in patches], person.embedding, self.anonymising)
        for patch, face in zip(patches, await self.stages.paste(job), strict=True):
            (left, top), (x, y) = patch.corner, face.corner
            square = mesh_square(patch.placed.mesh)
            patch.draft.faces[person] = DraftFace(face.change, (left + x, top + y), face.scores, square)
