"""Each column on its own: how complete it is, and what shape it has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.table import Table

BINS = 16
_FENCE = 3.0  # quartile ranges beyond the quartiles: Tukey's "far out"


@stage
def profile_columns(table: Table, codes: Mapping[str, tuple[float, ...]]) -> pd.DataFrame:
    """A line for each column, over every row. `codes` are the numbers that count as missing."""
    lines = []
    for column, (_, cells) in zip(table.columns, table.frame.items(), strict=True):
        if column.kind == "text":
            lines.append(_text_profile(cells))
            continue
        values = (cells.dropna().astype("int64") if column.kind == "date" else cells).to_numpy()
        if column.name in codes:
            values = values[~np.isin(values, codes[column.name])]
        profile = _number_profile(values, len(cells))
        if column.kind == "date":
            profile = {key: profile[key] for key in ("missing", "distinct", "histogram")}
        lines.append(profile)
    measures = [
        "histogram",
        "missing",
        "distinct",
        "lowest",
        "median",
        "highest",
        "skew",
        "outliers",
    ]
    return pd.DataFrame(lines, index=list(table.by_name), columns=measures)


def _text_profile(cells: pd.Series) -> dict[str, Any]:
    counts = cells.value_counts(sort=False).to_numpy()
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
    if values.dtype.kind == "i" and len(values):
        low = values.min()
        if int(values.max()) - int(low) < len(values):
            counts = np.bincount(values - low)
            return np.flatnonzero(counts) + float(low), counts[counts > 0]
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.inf)]
    starts = np.flatnonzero(
        np.concatenate([ordered[:1] == ordered[:1], ordered[1:] != ordered[:-1]])
    )
    return ordered[starts].astype(float), np.diff(starts, append=len(ordered))


def _skew(levels: np.ndarray, shares: np.ndarray) -> float:
    if len(levels) < 2:
        return np.nan
    centered = (levels - shares @ levels) / (levels[-1] - levels[0])
    weighted = shares * centered * centered
    return float(weighted @ centered / weighted.sum() ** 1.5)
