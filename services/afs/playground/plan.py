"""What follows from a state: which faces are meant, and each tool's job, or else what it still needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from afs.playground import dials, operations
from afs.playground.inputs import Input
from afs.playground.job import Done, Failed, Job, Status
from afs.playground.outputs import Output
from afs.playground.reading import ChosenFace, Reading
from afs.playground.state import Slot, State, Tool
from afs_models.arithmetic import Move

T = TypeVar("T")


class _NotReady(Exception):
    """Says in a line what a tool still needs."""


@dataclass(frozen=True)
class Plan:
    state: State
    statuses: Mapping[Job[Any], Status[Any]]

    @property
    def inputs(self) -> list[Input]:
        return [slot.input for slot in (self.state.target, *self.state.sources.values()) if slot]

    def answer(self, job: Job[T]) -> T | None:
        return status.answer if isinstance(status := self.statuses.get(job), Done) else None

    def reading(self, slot: Slot | None) -> Reading | None:
        return self.answer(slot.input) if slot else None

    def chosen(self, slot: Slot | None) -> ChosenFace | None:
        if not (slot and (reading := self.reading(slot)) and reading.usable):
            return None
        return ChosenFace(reading, reading.usable[0] if slot.face is None else slot.face)

    @property
    def letters(self) -> Mapping[int, str]:
        """The source for each of the target's faces that is swapped."""
        if (target := self.state.target) and target.sources is not None:
            return target.sources
        reading = self.reading(target)
        return {reading.usable[0]: self.state.letter} if reading and reading.usable else {}

    def after_tap(self, face: int) -> State:
        """The state once a face of the target is tapped, which means what the present tool needs."""
        state, target = self.state, self.state.target
        assert target, "a face is in a photo"
        if state.tool == "anonymise":
            return state.with_target(replace(target, kept=target.kept ^ {face}))
        if state.tool != "swap":
            return state.with_target(replace(target, face=face))
        letters = dict(self.letters)
        if letters.get(face) == state.letter:
            del letters[face]
        elif target.sources is None:
            letters = {face: state.letter}  # the largest face was only our guess
        else:
            letters[face] = state.letter
        return state.with_target(replace(target, sources=letters, everyone=False))

    def after_choosing_everyone(self) -> State:
        if not ((target := self.state.target) and (reading := self.reading(target))):
            return self.state
        letters = dict.fromkeys(reading.usable, self.state.letter)
        return self.state.with_target(replace(target, sources=letters, everyone=True))

    def after_adding_source(self) -> State:
        """In a group, the new source is for another face, so those that are swapped now stay as they are."""
        state = self.state
        if state.target and (reading := self.reading(state.target)) and len(reading.usable) > 1:
            state = state.with_target(replace(state.target, sources=self.letters))
        return replace(state, letter=state.free_letter or state.letter)

    def job(self, tool: Tool) -> Job[Output] | str:
        try:
            return getattr(self, f"_{tool}")()
        except _NotReady as need:
            return str(need)

    def _swap(self) -> Job[Output]:
        state, strength = self.state, self.state.value(dials.STRENGTH)
        if not (state.sources or state.target):
            raise _NotReady("Add a source and a target.")
        target = self._read(state.target, "a target")
        assert state.target, "it has been read"
        if target.video and (state.target.everyone or not target.usable):
            source = self._source(min(self.letters.values(), default=state.letter))
            return operations.SwapVideo(
                target, ((source, "all" if state.target.everyone else None),), strength
            )
        self._face(state.target, "a target")
        if not self.letters:
            raise _NotReady("Tap a face in the target to swap it.")
        pairs = tuple((self._source(letter), face) for face, letter in sorted(self.letters.items()))
        if target.video:
            return operations.SwapVideo(target, pairs, strength)
        return operations.Swap(target, pairs, strength, state.method)

    def _edit(self) -> Job[Output]:
        face = self._face(self.state.target, "a photo")
        if face.reading.video:
            raise _NotReady("A video cannot be edited. Choose a photo.")
        named = self.answer(dials.NamedDials()) or {}
        moves = tuple((name, amount) for name, dial in named.items() if (amount := self.state.value(dial)))
        if not moves:
            raise _NotReady("Move a slider.")
        return operations.Edit(face, moves)

    def _anonymise(self) -> Job[Output]:
        state, target = self.state, self._read(self.state.target, "a photo or a video")
        assert state.target, "it has been read"
        kind = operations.AnonymiseVideo if target.video else operations.Anonymise
        return kind(target, state.mode, state.target.kept, state.value(dials.LEAST_SCORE))

    def _mix(self) -> Job[Output]:
        value = self.state.value
        moves = tuple(Move(*axis, value(dial)) for axis, dial in dials.COMPONENTS.items() if value(dial))
        source, target = self._face(self.state.source, "a source"), self._face(self.state.target, "a target")
        return operations.Mix(source, target, value(dials.IDENTITY), value(dials.STYLE), moves)

    def _decompose(self) -> Job[Output]:
        return operations.Decompose(self._face(self.state.source, "a source"))

    def _source(self, letter: str) -> ChosenFace:
        return self._face(self.state.sources.get(letter), f"a photo for source {letter}")

    def _read(self, slot: Slot | None, role: str) -> Reading:
        if not slot:
            raise _NotReady(f"Add {role}.")
        if reading := self.reading(slot):
            return reading
        failed = isinstance(self.statuses.get(slot.input), Failed)
        raise _NotReady(
            f"{slot.input.name} could not be read." if failed else f"Waiting for {slot.input.name}…"
        )

    def _face(self, slot: Slot | None, role: str) -> ChosenFace:
        reading = self._read(slot, role)
        if not (face := self.chosen(slot)):
            raise _NotReady(f"{reading.name} has no face that can be used.")
        return face
