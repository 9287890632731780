"""Each column on its own: how complete it is, and what shape it has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.cache import stage
from dimred_core.data.ordering import tally
from dimred_core.data.table import Column, Table
from dimred_core.work import for_each

BINS = 16
_FOR_EVERY_KIND = ("histogram", "missing", "distinct")
_FENCE = 3.0  # quartile ranges beyond the quartiles: Tukey's "far out"


@stage
def profile_columns(
    table: Table,
    codes: Mapping[str, tuple[float, ...]],
    blanks: Mapping[str, tuple[int, ...]] | None = None,
    rows: np.ndarray | None = None,
) -> pd.DataFrame:
    """Each column's profile, over every row or some. `codes` and `blanks` count as missing."""

    def profile(pair: tuple[Column, pd.Series]) -> dict[str, Any]:
        column, cells = pair
        if blanks and column.name in blanks:
            cells = cells.mask(np.isin(np.arange(len(cells)), blanks[column.name]))
        cells = cells if rows is None else cells.iloc[rows]
        if column.kind == "text":
            return _text_profile(cells)
        values = (cells.dropna().astype("int64") if column.kind == "date" else cells).to_numpy()
        if column.name in codes:
            values = values[~np.isin(values, codes[column.name])]
        found = _number_profile(values, len(cells))
        return found if column.kind == "number" else {key: found[key] for key in _FOR_EVERY_KIND}

    pairs = [(table.by_name[str(name)], cells) for name, cells in table.frame.items()]
    profiles = for_each(profile, pairs, len(table.frame), "Auditing columns")
    measures = [*_FOR_EVERY_KIND, "lowest", "median", "highest", "skew", "outliers"]
    return pd.DataFrame(profiles, index=list(table.by_name), columns=measures)


def _text_profile(cells: pd.Series) -> dict[str, Any]:
    counts = np.asarray(pc.value_counts(pa.array(cells.dropna())).field("counts"))
    return {
        "missing": 1 - counts.sum() / len(cells),
        "distinct": len(counts),
        "histogram": np.sort(counts)[::-1][:BINS].tolist(),
    }


def _number_profile(values: np.ndarray, rows: int) -> dict[str, Any]:
    levels, counts = _tally(values)
    if not len(levels):
        return {"missing": 1.0, "distinct": 0, "histogram": []}
    # Every measure below reads the tally, which is far shorter than a column of counts or ratings.
    below = np.concatenate([[0], np.cumsum(counts)])
    count, shares = below[-1], np.array([0.005, 0.25, 0.5, 0.75, 0.995])
    ranks = np.array([np.floor(shares * (count - 1)), np.ceil(shares * (count - 1))])
    left, lower, median, upper, right = levels[below.searchsorted(ranks, "right") - 1].mean(axis=0)
    reach = _FENCE * (upper - lower)
    inside = (
        below[levels.searchsorted(upper + reach, "right")]
        - below[levels.searchsorted(lower - reach)]
    )
    edges = levels.searchsorted(np.linspace(left, right, BINS + 1)[1:-1])
    binned = counts if len(levels) <= BINS else np.diff(below[[0, *edges, -1]])
    return {
        "missing": 1 - count / rows,
        "distinct": len(levels),
        "histogram": binned.tolist(),
        "lowest": levels[0],
        "median": median,
        "highest": levels[-1],
        "skew": _skew(levels, counts / count),
        "outliers": count - inside if reach else 0,
    }


def _tally(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different values in order, and how often each occurs."""
    # The bits of all the values bound them in one pass; a negative one makes that negative.
    if values.dtype.kind == "i" and 0 <= np.bitwise_or.reduce(values) < 2 * len(values):
        counts = np.bincount(values)
        return np.flatnonzero(counts).astype(float), counts[counts > 0]
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.inf)] if values.dtype.kind == "f" else ordered
    levels, counts = tally(ordered)
    return levels.astype(float), counts


def _skew(levels: np.ndarray, shares: np.ndarray) -> float:
    if len(levels) < 2:
        return np.nan
    centered = (levels - shares @ levels) / (levels[-1] - levels[0])
    weighted = shares * centered * centered
    return float(weighted @ centered / weighted.sum() ** 1.5)
