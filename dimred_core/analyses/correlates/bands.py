"""A column as a few bands that a reader can name: its categories, or ranges of its numbers."""

from itertools import pairwise

import numpy as np
import pandas as pd

from dimred_core.data.identity import MOST_CATEGORIES
from dimred_core.data.table import Column
from dimred_core.notes import amount

_CUTS = (0.2, 0.4, 0.6, 0.8)
_MOST_VALUES = 7  # of numbers that each get a band, as the steps of a rating do


def bands(column: Column, cells: pd.Series, is_category: bool) -> tuple[np.ndarray, list[str]]:
    """Each cell's band from 0, or -1 for a rare category; and the bands' names. Gaps are a band."""
    if cells.dtype.kind in "fiub" and not is_category:
        codes, names = _ranges(column, cells.to_numpy(float))
    else:
        kept = cells.value_counts().index[:MOST_CATEGORIES]
        codes, names = kept.get_indexer(cells), [_spelled(column, value) for value in kept]
    return np.where(cells.isna(), len(names), codes), [*names, "missing"]


def _ranges(column: Column, numbers: np.ndarray) -> tuple[np.ndarray, list[str]]:
    known = np.sort(numbers[np.isfinite(numbers)])
    distinct = known[np.diff(known, prepend=-np.inf) > 0]
    if len(distinct) <= _MOST_VALUES:
        names = [_spelled(column, value) for value in distinct]
        if distinct.tolist() == [0, 1] and not column.words:
            names = ["no", "yes"]
        return np.searchsorted(distinct, numbers), names
    # Round edges read better, and are no row's own value.
    step = 10 ** np.floor(np.log10(np.ptp(np.quantile(distinct, [0.25, 0.75])) / 30))
    edges = known[(np.array(_CUTS) * len(known)).astype(int)]
    edges = np.unique([float(f"{edge:.15g}") for edge in np.round(edges / step) * step + 0.0])
    edges = edges[edges < known[-1]] if edges[0] < known[-1] else distinct[-2:-1]
    spelled = [amount(edge, 12) for edge in edges]
    between = (f"over {low}, up to {high}" for low, high in pairwise(spelled))
    return np.searchsorted(edges, numbers), [f"up to {spelled[0]}", *between, f"over {spelled[-1]}"]


def _spelled(column: Column, value: object) -> str:
    if isinstance(value, float):
        return column.word_by_number.get(value) or f"{value:.10g}"
    return str(value)
