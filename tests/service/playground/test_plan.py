"""After any sequence of choices, a swap is of exactly the faces that the page marks."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from afs.playground.inputs import Generated
from afs.playground.job import Done
from afs.playground.plan import Plan
from afs.playground.reading import Reading
from afs.playground.state import Slot, State
from afs.sdk.results import Box, Detection

ACTIONS = ("source", "no source", "show", "target", "tap", "tap", "everyone", "another")


def reading(name, faces):
    found = [Detection(n, Box(0, 0, 1, 1), 1, "", (), None) for n in range(faces)]
    return Reading(name, Path(name), Path(name), (1, 1), found, "png")


@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 2)), min_size=10, max_size=40))
def test_a_swap_is_of_the_present_photos_and_the_marked_faces(actions):
    statuses, seeds = {}, count()

    def new(faces):
        photo = Generated(next(seeds))
        statuses[photo] = Done(reading(photo.name, faces))
        return Slot(photo)

    state = State().with_source(new(1)).with_target(new(3))
    for action, number in actions:
        before = Plan(state, statuses)
        face = number % len(before.reading(state.target).faces)
        state = {
            "source": state.with_source(new(1)),
            "no source": state.with_source(None),
            "show": replace(state, letter="ABC"[number]),
            "target": state.with_target(new(number + 1)),
            "tap": before.after_tap(face),
            "another": before.after_adding_source(),
            "everyone": before.after_choosing_everyone(),
        }[action]
        plan = Plan(state, statuses)
        if action == "tap":
            assert (plan.letters.get(face) == state.letter) != (before.letters.get(face) == state.letter)
        job, complete = plan.job("swap"), plan.letters and set(plan.letters.values()) <= state.sources.keys()
        assert isinstance(job, str) != bool(complete)
        if complete:
            assert job.target.name == state.target.input.name
            assert {face: source.reading.name for source, face in job.pairs} == {
                face: state.sources[letter].input.name for face, letter in plan.letters.items()
            }
