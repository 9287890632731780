import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest
import scipy.linalg  # noqa: F401 (loads a second BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from dimred_core.blas import blas_limit
from dimred_core.errors import Cancelled
from dimred_core.work import fan_out, work_context


def blas_threads():
    return {
        library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"
    }


@pytest.fixture
def found():
    if min(counts := blas_threads(), default=1) == 1:
        pytest.skip("BLAS has no threads to lose here.")
    return counts


class HeldFanOut:
    """A fan-out on a thread that, like a server's, lives on after it."""

    def __init__(self):
        self.thread = ThreadPoolExecutor(1)
        self._begun, self._may_end = threading.Event(), threading.Event()
        self._running = self.thread.submit(self._run)
        assert self._begun.wait(10)

    def _run(self):
        with work_context(threads=2):
            fan_out(lambda _: (self._begun.set(), self._may_end.wait(10)), range(2), text="")

    def end(self):
        self._may_end.set()
        self._running.result()


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_overlapping_fan_outs_leave_blas_as_they_found_it(found, order):
    held = [HeldFanOut() for _ in order]
    for at in order:
        assert blas_threads() == {1}
        held[at].end()
    assert blas_threads() == found
    with threadpool_limits(1):  # The host has its say again.
        assert blas_threads() == {1}


def test_a_stopped_fan_out_lets_go_though_its_traceback_is_kept(found):
    def stop_after_the_first(done, *_):
        if done:
            raise Cancelled

    with work_context(threads=2, listener=stop_after_the_first), pytest.raises(Cancelled) as kept:
        fan_out(abs, range(4), text="")
    assert kept.tb and blas_threads() == found


def test_the_lowest_limit_holds_and_none_raises_the_hosts(found):
    with blas_limit(1), blas_limit(64):
        assert blas_threads() == {1}
    with blas_limit(64):
        with blas_limit(1):
            pass
        assert blas_threads() == found
    with threadpool_limits(1), blas_limit(2):
        assert blas_threads() == {1}


def test_a_hosts_limit_that_ends_during_a_fan_out_is_not_brought_back(found):
    with threadpool_limits(1):
        held = HeldFanOut()
    held.end()
    assert blas_threads() == found
