"""How kernels are compiled, and how they are spread over threads.

Kernels are serial and release the GIL. Numba's own thread pools are not used: they spin while they
wait, and one of them aborts the process when two seeds call it at once.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numba

from dimred_core.work import threads

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]

# NumPy's error model drops the test before each division, which would stop loops vectorising.
kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@contextmanager
def crew(worthwhile: bool = True) -> Iterator[Any]:
    """A `map` on the threads that the caller may use. Tasks must not depend on who runs them."""
    if threads() == 1 or not worthwhile:
        yield map
        return
    pool = ThreadPoolExecutor(threads() - 1)
    try:
        yield partial(_share_out, pool)
    finally:
        pool.shutdown(cancel_futures=True)


def _share_out(
    pool: ThreadPoolExecutor, function: Callable[[Any], Any], items: Sequence[Any]
) -> Iterator[Any]:
    """The caller takes the first task, then works from the far end, since waking up is slow."""
    futures = {at: pool.submit(function, items[at]) for at in range(1, len(items))}
    own, last = {0: function(items[0])} if len(items) else {}, len(items) - 1
    for at in range(len(items)):
        while at not in own and not futures[at].done() and futures[last].cancel():
            own[last], last = function(items[last]), last - 1
        yield own.pop(at) if at in own else futures[at].result()
