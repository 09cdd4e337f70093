"""All that a visitor has chosen, as one value that is never changed in place."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from afs.playground.dials import Dial
from afs.playground.inputs import Input
from afs_models.methods import Method, Mode

Tool = Literal["swap", "edit", "anonymise", "mix", "decompose"]
LETTERS = "ABCDEFGH"  # that name the sources


@dataclass(frozen=True)
class Slot:
    """An input with the choices of faces in it, so that none of them outlives it."""

    input: Input
    face: int | None = None  # the one that is meant; by default the largest
    sources: Mapping[int, str] | None = None  # by face; by default the shown source goes on the largest
    everyone: bool = False  # in a video, with those whom its still does not show
    kept: frozenset[int] = frozenset()  # the faces that anonymising leaves


@dataclass(frozen=True)
class State:
    tool: Tool = "swap"
    sources: Mapping[str, Slot] = field(default_factory=dict)  # by letter
    letter: str = LETTERS[0]  # of the source that is shown, which may be empty
    target: Slot | None = None
    method: Method = "afs"
    mode: Mode = "swap"
    dials: Mapping[Dial, float] = field(default_factory=dict)  # those that have been moved
    forgotten: bool = False  # the photos were deleted for lack of use

    @property
    def source(self) -> Slot | None:
        return self.sources.get(self.letter)

    @property
    def free_letter(self) -> str | None:
        return next((letter for letter in LETTERS if letter not in self.sources), None)

    def value(self, dial: Dial) -> float:
        return self.dials.get(dial, dial.default)

    def with_value(self, dial: Dial, value: float) -> Self:
        return replace(self, dials={**self.dials, dial: dial.nearest(value)})

    def with_source(self, source: Slot | None) -> Self:
        if source:
            return replace(self, sources={**self.sources, self.letter: source}, forgotten=False)
        sources, target = {k: slot for k, slot in self.sources.items() if k != self.letter}, self.target
        if target and target.sources:
            left = {face: letter for face, letter in target.sources.items() if letter in sources}
            target = replace(target, sources=left or None, everyone=target.everyone and bool(left))
        return replace(self, sources=sources, letter=min(sources, default=LETTERS[0]), target=target)

    def with_target(self, target: Slot | None) -> Self:
        return replace(self, target=target, forgotten=False)

    def emptied(self, *, forgotten: bool = False) -> "State":
        return State(self.tool, forgotten=forgotten)
