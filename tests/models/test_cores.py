import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from afs_models.cores import SharedCores, in_rounds, side_by_side


@pytest.fixture(autouse=True)
def two_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_items_run_at_once_on_a_core_each_and_other_threads_keep_theirs():
    both = threading.Barrier(2, timeout=20)

    def work(item):
        both.wait()
        return side_by_side(lambda n: (item * n, torch.get_num_threads()), [1, 10])

    assert side_by_side(work, [2, 3]) == [[(2, 1), (20, 1)], [(3, 1), (30, 1)]]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2


def test_the_first_items_error_is_the_one_raised():
    with pytest.raises(KeyError, match="first"):
        side_by_side({}.__getitem__, ["first", "second"])


def test_a_round_begins_only_when_it_is_asked_for():
    seen = []
    rounds = in_rounds(lambda n: seen.append(n) or n, range(5))
    assert next(rounds) == [0, 1] == sorted(seen)
    assert list(rounds) == [[2, 3], [4]]


def test_a_lone_caller_has_every_core_and_a_second_has_one():
    shared = SharedCores()

    def first(_):
        with ThreadPoolExecutor(1) as other:
            return torch.get_num_threads(), other.submit(
                shared, lambda _: torch.get_num_threads(), 0
            ).result()

    assert shared(first, 0) == shared(first, 0) == (2, 1)
