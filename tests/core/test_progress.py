import threading
import time

import pytest

from curvesieve.core.progress import CORES, in_parallel, in_shares, side_by_side


def test_work_side_by_side_may_be_nested_in_a_full_pool():
    def inner(base):
        return side_by_side(lambda item: side_by_side(lambda k: base + item + k, (0, 10)), (1, 2))

    bases = range(0, 100 * (CORES + 3), 100)
    assert list(in_parallel(inner, bases)) == [[[b + 1, b + 11], [b + 2, b + 12]] for b in bases]


def test_an_error_waits_for_the_work_that_has_begun():
    begun, ended = threading.Event(), []

    def work(item):
        if not item:
            begun.wait(10)
            raise ValueError("first")
        begun.set()
        time.sleep(0.02)
        ended.append(item)

    with pytest.raises(ValueError, match="first"):
        side_by_side(work, (0, 1))
    assert ended == [1]


@pytest.mark.parametrize("size", [0, 1, 19, 20, 1001])
def test_shares_cover_every_index_once(size):
    parts = in_shares(lambda part: list(range(size))[part], size, 10)
    assert [index for part in parts for index in part] == list(range(size))
