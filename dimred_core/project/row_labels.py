"""Any pandas index in the kinds of value that a project file holds, and back."""

from datetime import date, timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd


def taken_apart(index: pd.Index) -> tuple[str, tuple[Any, ...]] | None:
    """Its kind and its parts. None for one that is just an array of plain values."""
    if isinstance(index, pd.MultiIndex):
        return "levels", tuple(map(index.get_level_values, range(index.nlevels)))
    if isinstance(index, pd.CategoricalIndex):
        return "categories", (index.codes, index.categories, index.ordered)
    if isinstance(index, pd.PeriodIndex):
        return "periods", (index.asi8, index.freqstr)
    if isinstance(index, pd.IntervalIndex):
        return "intervals", (index.left, index.right, index.closed)
    if isinstance(index, pd.DatetimeIndex) and index.tz is not None:
        offset = index.tz.utcoffset(None) or timedelta()
        name = getattr(index.tz, "key", None) or getattr(index.tz, "zone", None)
        return "zoned", (index.tz_convert(None), name or offset.total_seconds())
    is_days = index.dtype == object and len(index) and all(type(x) is date for x in index)
    return ("days", (np.array(index, "M8[D]"),)) if is_days else None


def put_together(kind: str, parts: tuple[Any, ...]) -> pd.Index:
    match kind, parts:
        case "levels", levels:
            return pd.MultiIndex.from_arrays(levels)
        case "categories", (codes, categories, ordered):
            return pd.Index(pd.Categorical.from_codes(codes, categories, ordered))
        case "periods", (ordinals, frequency):
            return pd.PeriodIndex.from_ordinals(ordinals, freq=frequency)
        case "intervals", (left, right, closed):
            return pd.IntervalIndex.from_arrays(left, right, closed)
        case "zoned", (in_utc, zone):
            own = ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(seconds=zone))
            return in_utc.tz_localize("UTC").tz_convert(own)
        case "days", (days,):
            return pd.Index(days.astype(object))
    raise ValueError("unknown kind of index")


def plain_labels(index: pd.Index) -> np.ndarray:
    labels = index.to_numpy()
    if labels.dtype != object or (index.inferred_type == "string" and not index.hasnans):
        return labels
    return np.fromiter(map(plain_label, labels), object, len(labels))


def plain_label(label: Any) -> Any:
    """One of a kind that the file has no form for is kept as its text."""
    if isinstance(label, tuple):
        return tuple(map(plain_label, label))
    if label is None or label is pd.NA or label is pd.NaT:
        return None
    return label if isinstance(label, str | int | float | np.integer | np.floating) else str(label)
