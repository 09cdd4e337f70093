"""Workers who meet a person at the same time give them one new identity."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from afs.api import wire
from afs.batch.cast import PAGE, LocalRegister, SharedCast
from afs.batch.tasks import Anonymize
from afs.v1 import face_swap_pb2 as pb
from tests.support.pictures import difference, encoded
from tests.support.runs import filled


def looks(person):
    return wire.to_bytes(np.random.default_rng(person).normal(size=128).astype(np.float32))


@given(st.lists(st.sets(st.integers(0, 5)), min_size=2, max_size=5))
def test_each_person_has_one_alias_whoever_wins(photos):
    register, all_looked = LocalRegister(), Barrier(len(photos))
    register.add([pb.Alias(person=looks(100 + n)) for n in range(PAGE + 1)], 0)

    def worker(number):
        tries = []

        def anonymize(cast):
            tries.append(len(cast.aliases))
            if len(tries) == 1:
                all_looked.wait()
            seeds = {alias.person: alias.seed for alias in cast.aliases}
            cast.aliases += [
                pb.Alias(person=p, seed=number) for p in map(looks, photos[number]) if p not in seeds
            ]
            return {(a.person, a.seed) for a in cast.aliases if a.person in map(looks, photos[number])}

        return SharedCast(register).agreed(anonymize)

    with ThreadPoolExecutor(len(photos)) as pool:
        used = set().union(*pool.map(worker, range(len(photos))))
    assert len(used) == len(set().union(*photos)) == len(register.aliases) - PAGE - 1


def test_two_photos_in_flight_show_one_stranger(cli, small, tmp_path, monkeypatch):
    photo, both_done, tries = Anonymize.photo, Barrier(2), []

    def racing(task, engine, data, *rest):
        result = photo(task, engine, data, *rest)
        tries.append(data)
        if len(tries) <= 2:
            both_done.wait(60)
        return result

    monkeypatch.setattr(Anonymize, "photo", racing)
    folder = filled(tmp_path / "in", dict.fromkeys(["a.png", "b.png"], encoded(small[1])))
    assert cli("anonymize", folder, "-o", tmp_path / "out", "--jobs", 2)[0] == 0
    a, b = (Image.open(tmp_path / "out" / name) for name in ("a.png", "b.png"))
    assert len(tries) == 3 and difference(a, b) < 0.1 < difference(a, small[1])
