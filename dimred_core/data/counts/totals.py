"""Sparse rows of counts, each brought to the same total."""

from typing import Any

import numpy as np

_ROWS_AT_ONCE = 2_000  # so that no copy is of all the stored values


def bring_to_one_total(values: Any, total: float, totals: np.ndarray | None = None) -> np.ndarray:
    """Of a CSR array, in place. Returns the rows' `totals`, which by default are their sums."""
    if totals is None:
        totals = values @ np.ones(values.shape[1], values.dtype)
    factors, lengths = total / np.where(totals > 0, totals, 1), np.diff(values.indptr)
    for start in range(0, len(totals), _ROWS_AT_ONCE):
        rows = slice(start, stop := min(start + _ROWS_AT_ONCE, len(totals)))
        span = slice(values.indptr[start], values.indptr[stop])
        values.data[span] *= np.repeat(factors[rows], lengths[rows])
    return totals
