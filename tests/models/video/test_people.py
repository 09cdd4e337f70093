"""Which tracks are one person's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from afs_models.video.jobs import TrackedFace
from afs_models.video.people import Linker, People, Track

NOBODY = np.empty((0, 128), np.float32)


def looks(place):
    return np.pad(np.float32([place]), (0, 127))


def seen(place, previous=None):
    return TrackedFace(None, previous, [], None, looks(place), np.zeros(1))


def test_a_lookalike_does_not_take_the_place_of_the_person_beside_them():
    tracks = [
        Track(looks(0), frames=9),
        Track(looks(0.53), frames=2, beside={2}),
        Track(looks(0.1), frames=1, beside={1}),
    ]
    people = People(tracks)
    assert people.of_track[0] is people.of_track[2] is not people.of_track[1]


@given(st.lists(st.lists(st.floats(0, 2), min_size=1, max_size=3), min_size=1, max_size=8))
def test_faces_of_one_frame_are_never_one_person_and_the_most_seen_is_first(shots):
    linker = Linker(NOBODY)
    frames = [linker.link(list(map(seen, places)), cut=True) for places in shots]
    people = People(linker.tracks)
    assert all(len({people.of_track[track] for track in tracks}) == len(tracks) for tracks in frames)
    assert len(people.chosen(None)[0].tracks) == max(len(person.tracks) for person in people.everyone)


def test_a_track_ends_where_its_face_is_another_and_one_protected_frame_marks_it():
    linker = Linker(looks(-0.45)[None])
    steps = [(0.2, None, True), (0, 0, False), (0.3, 0, False), (0.75, 0, True), (1.5, 0, False)]
    assert [linker.link([seen(place, previous)], cut) for place, previous, cut in steps] == [
        [0],
        [0],
        [0],
        [1],
        [2],
    ]
    assert [track.protected for track in linker.tracks] == [True, False, False]
