"""The order of one column's cells, and how often each value occurs."""

import numpy as np

_FEWEST_ROWS, _PROBED = 1_000, 200
_FEW_VALUES = 0.9  # of the probed cells may differ
_LAST_KEY = 2**16 - 1  # is for gaps


def order_of(column: np.ndarray) -> np.ndarray:
    """As `np.argsort`, and several times as quick for counts, ratings and pixels.

    Their few values can be told apart in 16 bits, which NumPy sorts by counting.
    """
    probed = column[:: max(1, len(column) // _PROBED)]
    if len(column) >= _FEWEST_ROWS and len(set(probed.tolist())) <= _FEW_VALUES * len(probed):
        low, high = float(np.fmin.reduce(column)), float(np.fmax.reduce(column))
        if 1e-300 < high - low < np.inf:
            keys = np.fmin((column - low) * ((_LAST_KEY - 1) / (high - low)), _LAST_KEY)
            ordered = column.take(order := np.argsort(keys.astype(np.uint16), kind="stable"))
            if not np.any(ordered[1:] < ordered[:-1]):
                return order
    return np.argsort(column)


def tally(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different values of a sorted column, and how often each occurs. Each gap is its own."""
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    starts = np.flatnonzero(is_first)
    return ordered[starts], np.diff(starts, append=len(ordered))
