"""How kernels are compiled.

Kernels are serial and release the GIL, for `work.thread_map`. Numba's own thread pools are not
used: they spin while they wait, and one of them aborts the process when two seeds call it at once.
"""

import numba

# NumPy's error model drops the test before each division, which would stop loops vectorising.
kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
