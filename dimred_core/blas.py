"""Hold BLAS to fewer threads for a while, and leave it as it was found.

OpenBLAS has one setting for the whole process. Blocks that each put back what they saw on entering
would leave it lowered for good when they overlap, so they are counted here, and the last one to
end puts it back.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import LibController, ThreadpoolController

_lock = threading.Lock()
_limits: list[int] = []  # of the blocks that are running, on any thread
_shared: dict[str, LibController] = {}  # the libraries with one setting, by their files
_found: dict[str, int] = {}  # the threads that each lowered one had


@contextmanager
def blas_limit(most: int) -> Iterator[None]:
    """While blocks overlap, the lowest limit holds. No library is given more than it had."""
    controller = _controller(len(sys.modules))
    loaded = controller.select(user_api="blas").lib_controllers
    own = {x.filepath: min(most, x.num_threads) for x in loaded if _is_set_for_each_thread(x)}
    with _lock:
        _limits.append(most)
        _shared.update({x.filepath: x for x in loaded if x.filepath not in own})
        _apply_limits(controller)
    # Not a `with`: while one is open, this thread would keep OpenBLAS to itself (see below).
    own_limit = controller.select(filepath=list(own)).limit(limits=own)
    try:
        yield
    finally:
        own_limit.restore_original_limits()
        with _lock:
            _limits.remove(most)
            _apply_limits(controller)


@lru_cache(maxsize=1)
def _controller(modules: int) -> ThreadpoolController:
    """Finding the libraries takes as long as a small job, and only an import can add one."""
    return ThreadpoolController()


def _is_set_for_each_thread(library: LibController) -> bool:
    return library.internal_api == "mkl" or getattr(library, "threading_layer", "") == "openmp"


def _apply_limits(controller: ThreadpoolController) -> None:
    # threadpoolctl ignores all other threads from the moment that one sets OpenBLAS, until that
    # one leaves a block of threadpoolctl's. This block covers no library, so it undoes nothing.
    with controller.select(filepath=[]).limit():
        for file, library in _shared.items():
            found = _found.pop(file, library.num_threads)
            library.set_num_threads(min([found, *_limits]))
            if _limits and library.num_threads < found:
                _found[file] = found
