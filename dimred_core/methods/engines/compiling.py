"""How kernels are compiled, and how they are spread over threads.

Kernels are serial and release the GIL. Numba's own thread pools are not used: they spin while they
wait, and one of them aborts the process when two seeds call it at once.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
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
    pool = ThreadPoolExecutor(threads())
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
