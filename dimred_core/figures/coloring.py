"""Colouring rows by a column or a measure: a key of categories, or a scale."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.figures.style import ACCENT, MUTED, SEQUENTIAL, category_marker, plain

_MOST_CATEGORIES = 12
_TARGET_REMARK = (
    "Coloured by the target as a diagnostic only: a pattern seen here is not a tested prediction."
)


@dataclass(frozen=True, eq=False)
class Coloring:
    """A value for each row. A Categorical keeps its order, and so its colours."""

    name: str
    values: Any
    absent: str = "Missing"  # what to call rows with no value
    remark: str = ""  # for the caption


def default_color(prepared: Prepared) -> str:
    """The first label with few enough values for a key, or "". Never the target."""
    counts = ((name, prepared.frame[name].nunique()) for name in prepared.named(Role.LABEL))
    return next((name for name, count in counts if 1 < count <= _MOST_CATEGORIES), "")


def default_coloring(prepared: Prepared) -> Coloring | None:
    return None if prepared.matrix else column_coloring(prepared, default_color(prepared))


def column_coloring(prepared: Prepared, name: str) -> Coloring | None:
    if not name:
        return None
    is_target = prepared.roles[name] is Role.TARGET
    return Coloring(name, prepared.frame[name], remark=_TARGET_REMARK if is_target else "")


def colored_series(
    coloring: Coloring | None, rows: np.ndarray, has_scale: bool
) -> list[tuple[np.ndarray, dict[str, Any]]]:
    """Split rows into traces: one a category, or one on a colour scale."""
    if coloring is None:
        return [(rows, {"marker": {"color": ACCENT}})]
    values = pd.Series(coloring.values).reset_index(drop=True)
    is_absent = values.isna().to_numpy()[rows]
    absent: dict[str, Any] = {
        "name": plain(coloring.absent),
        "marker": {"color": MUTED},
        "legendrank": 2_000,
    }
    present = rows[~is_absent]
    if values.dtype.kind in "fiuM" and _is_continuous(values):
        series = [(present, {"marker": _scale(coloring.name, values, present, has_scale)})]
    else:
        series = _categories(values, present)
    return [(part, trace) for part, trace in [(rows[is_absent], absent), *series] if len(part)]


def _is_continuous(values: pd.Series) -> bool:
    distinct = values.dropna().unique()
    is_coded = values.dtype.kind != "M" and len(distinct) <= 10 and not np.any(distinct % 1)
    return len(distinct) > 2 and not is_coded


def _scale(name: str, values: pd.Series, rows: np.ndarray, shown: bool) -> dict[str, Any]:
    bar: dict[str, Any] = {"title": {"text": plain(name), "side": "right"}, "thickness": 10}
    if values.dtype.kind == "M":
        first, last = values.min(), values.max()
        values = (values - first) / (last - first)
        low, high = 0.0, 1.0
        bar |= {"tickvals": [0, 1], "ticktext": [f"{day:%Y-%m-%d}" for day in (first, last)]}
    else:
        # One wild value must not leave every other row the same colour.
        low, high = values.quantile([0.01, 0.99])
        low, high = (low, high) if low < high else (values.min(), values.max())
    return {
        "color": values.to_numpy(float)[rows],
        "colorscale": SEQUENTIAL,
        "cmin": float(low),
        "cmax": float(high),
        "showscale": shown,
        "colorbar": bar | {"outlinewidth": 0, "len": 0.8},
    }


def _categories(values: pd.Series, rows: np.ndarray) -> list[tuple[np.ndarray, dict[str, Any]]]:
    is_declared = isinstance(values.dtype, pd.CategoricalDtype)
    labels = pd.Categorical(values)
    codes, listed = labels.codes[rows], np.arange(len(labels.categories))
    if len(listed) > _MOST_CATEGORIES * (3 if is_declared else 1):
        sizes = np.bincount(labels.codes[labels.codes >= 0], minlength=len(listed))
        listed = np.sort(np.argsort(-sizes, kind="stable")[: _MOST_CATEGORIES - 1])
        listed = listed[sizes[listed] > 2]  # A key must not become a list of people's names.
    others = {"name": "Others", "marker": {"color": MUTED}, "legendrank": 1_999}
    series: list[tuple[np.ndarray, dict[str, Any]]] = [(rows[~np.isin(codes, listed)], others)]
    for position, code in enumerate(listed):
        label = labels.categories[code]
        name = plain(f"{label:g}" if isinstance(label, float) else label)
        series.append((rows[codes == code], {"name": name, "marker": category_marker(position)}))
    return series
