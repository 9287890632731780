"""A model of rows in time. Stretches of rows are its units, and slow items give their changes."""

import numpy as np

from dimred_core.data.dependence import RowSettings, find_dependence, series_column
from dimred_core.data.names import NONE
from dimred_core.data.prepare import Prepared
from dimred_core.methods.spectrum import standardized_around

_FEWEST_STRETCHES, _ROWS_TO_A_STRETCH, _MOST_STRETCHES = 50, 40, 400
_SLOW = 0.5  # the correlation of successive rows
_ENOUGH = 100  # A series that is worth this many independent rows keeps its levels.


def in_order(prepared: Prepared, time: str) -> np.ndarray:
    """Positions among the prepared rows, earliest first."""
    order = find_dependence(prepared, RowSettings(NONE, time)).order
    assert order is not None
    return order


def stretches(order: np.ndarray) -> np.ndarray:
    """A number for each row. Enough stretches for a robust test, each as long as that allows."""
    rows = len(order)
    count = np.clip(rows // _ROWS_TO_A_STRETCH, min(_FEWEST_STRETCHES, rows // 2), _MOST_STRETCHES)
    return np.argsort(order) * count // rows


def drifts_apart(series: np.ndarray) -> bool:
    """Whether even what the items do not share is slow, so that they correlate by accident.

    Slow factors alone do no harm, and their items' changes would be mostly noise.
    """
    standard = standardized_around(series, np.isnan(series), None)
    minor = standard @ np.linalg.eigh(standard.T @ standard)[1][:, : max(1, series.shape[1] // 2)]
    together, spread = np.sum(minor[1:] * minor[:-1], axis=0), np.sum(minor**2, axis=0)
    memory = np.median(together / np.maximum(spread, 1e-12))
    return bool(memory > _SLOW and len(series) * (1 - memory**2) / (1 + memory**2) < _ENOUGH)


def changes(prepared: Prepared, values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """From the row before, which keeps the same loadings. A series' first row has none."""
    later, earlier = order[1:], order[:-1]
    if name := series_column(prepared):
        series = prepared.frame[name].factorize()[0]
        is_same = series[later] == series[earlier]
        later, earlier = later[is_same], earlier[is_same]
    found = np.full(values.shape, np.nan)
    found[later] = values[later] - values[earlier]
    return found
