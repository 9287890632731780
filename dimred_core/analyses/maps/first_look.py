"""The rows that a first look at a large table leaves out."""

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.table import Table
from dimred_core.methods.result import Result, as_drawn
from dimred_core.work import progress

_PLACED_AT_ONCE = 25_000


@stage
def place_rows(table: Table, rows: np.ndarray, result: Result) -> np.ndarray:
    """Where the map puts these rows of the table, without being fitted again."""
    places = []
    for start in range(0, len(rows), _PLACED_AT_ONCE):
        progress(start / len(rows), "Placing the other rows")
        values, _ = result.preparer.apply(table, rows[start : start + _PLACED_AT_ONCE])
        places.append(as_drawn(result.model.place(values)))
    return np.concatenate(places)
