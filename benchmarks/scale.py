"""Ten times the rows should cost each method at most about twelve times the time and memory."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import dimred_core as dr
from benchmarks.harness import Measurement, timed
from benchmarks.map_tables import curved
from dimred_core.cache import STORE
from dimred_core.methods.registry import all_methods

MOST_GROWTH = 12


def _allocated(call: Callable[[], object]) -> int:
    """Peak bytes, counted: a small fit hardly moves the resident size of a warm process."""
    STORE.clear()
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def measure(quick: bool) -> Iterator[Measurement]:
    rows = 2_000 if quick else 5_000
    few, many = curved(rows), curved(10 * rows)
    for method in (x for x in all_methods() if x.name != "ca"):  # It needs counts.
        fit_few, fit_many = (partial(dr.fit, values, method.name) for values in (few, many))
        small, large = timed(fit_few, 2), timed(fit_many, 2, warm_up=False)
        memory = _allocated(fit_many) / _allocated(fit_few)
        yield Measurement(
            f"{method.title}, ten times {rows:,} x 50",
            large,
            budget=MOST_GROWTH * small.seconds,
            quality=f"{large.seconds / small.seconds:.1f}x the time, {memory:.1f}x the memory",
            quality_holds=memory <= MOST_GROWTH,
        )
