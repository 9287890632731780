"""Colouring rows by a column or a measure: a key of categories, or a scale."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.figures.axes import shortened
from dimred_core.figures.raster import Layer
from dimred_core.figures.style import ACCENT, MUTED, PALETTE, SEQUENTIAL, category_marker, plain
from dimred_core.notes import level_name

_MOST_CATEGORIES = 12  # all of which are named, however rare
_MOST_DECLARED = 50  # as many as there can be groups
_TARGET_REMARK = (
    "Coloured by the target as a diagnostic only: a pattern seen here is not a tested prediction."
)

Series = tuple[np.ndarray, dict[str, Any]]
"""Positions of some rows, and the start of their trace."""


@dataclass(frozen=True, eq=False)
class Coloring:
    """A value for each row. A Categorical keeps its order, and so its colours."""

    name: str
    values: Any
    absent: str = "Missing"  # what to call rows with no value
    remark: str = ""  # for the caption

    @cached_property
    def series(self) -> list[Series]:
        """Every row, in one trace a category or in one on a colour scale."""
        values = pd.Series(self.values).reset_index(drop=True)
        is_absent = values.isna().to_numpy()
        absent: dict[str, Any] = {
            "name": plain(self.absent),
            "marker": {"color": MUTED},
            "legendrank": 2_000,
        }
        present = np.flatnonzero(~is_absent)
        if values.dtype.kind in "fiuM" and _is_continuous(values):
            series = [(present, {"marker": _scale(self.name, values, present)})]
        else:
            series = _categories(values, present)
        return [one for one in [(np.flatnonzero(is_absent), absent), *series] if len(one[0])]

    @property
    def key(self) -> list[Series]:
        """The series that have a name, in the order in which they are listed."""
        named = (one for one in self.series if "name" in one[1])
        return sorted(named, key=lambda one: one[1].get("legendrank", 0))

    @property
    def has_categories(self) -> bool:
        return all("name" in trace for _, trace in self.series)

    def rows_named(self, names: Collection[str]) -> np.ndarray:
        """Positions of the rows in these entries of the key."""
        parts = [rows for rows, trace in self.key if trace["name"] in names]
        return np.concatenate([np.empty(0, int), *parts])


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


def colored_series(coloring: Coloring | None, rows: np.ndarray, has_scale: bool) -> list[Series]:
    """Split some rows into traces, which are the caller's to change."""
    if coloring is None:
        return [(rows, {"marker": {"color": ACCENT}})]
    is_wanted = np.zeros(len(coloring.values), bool)
    is_wanted[rows] = True
    series = []
    for part, trace in coloring.series:
        kept, marker = is_wanted[part], dict(trace["marker"])
        if "colorscale" in marker:
            marker |= {"color": marker["color"][kept], "showscale": has_scale}
        if kept.any():
            series.append((part[kept], trace | {"marker": marker}))
    return series


def flat_colors(coloring: Coloring | None, count: int, hidden: Collection[str] = ()) -> list[Layer]:
    """Rows with one colour for each part, to be drawn as pixels. A scale is cut into steps."""
    if coloring is None:
        return [(np.arange(count), ACCENT)]
    parts = []
    for rows, trace in coloring.series:
        if "colorscale" in (marker := trace["marker"]):
            borders = np.linspace(marker["cmin"], marker["cmax"], len(SEQUENTIAL) + 1)[1:-1]
            steps = np.digitize(marker["color"], borders)
            parts += [(rows[steps == step], color) for step, color in enumerate(SEQUENTIAL)]
        elif trace["name"] not in hidden:
            parts.append((rows, marker["color"]))
    return parts


def only_selected(layers: list[Layer], selected: np.ndarray | None) -> list[Layer]:
    """The other rows become a faint grey."""
    if selected is None:
        return layers
    kept = [(rows[np.isin(rows, selected)], color) for rows, color in layers]
    return [*((rows, f"{MUTED}20") for rows, _ in layers), *kept]


def _is_continuous(values: pd.Series) -> bool:
    distinct = values.dropna().unique()
    is_coded = values.dtype.kind != "M" and len(distinct) <= 10 and not np.any(distinct % 1)
    return len(distinct) > 2 and not is_coded


def _scale(name: str, values: pd.Series, rows: np.ndarray) -> dict[str, Any]:
    bar: dict[str, Any] = {
        "title": {"text": plain(shortened(name, 60)), "side": "right"},
        "thickness": 10,
    }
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
        "colorbar": bar | {"outlinewidth": 0, "len": 0.8},
    }


def _categories(values: pd.Series, rows: np.ndarray) -> list[Series]:
    is_declared = isinstance(values.dtype, pd.CategoricalDtype)
    labels = pd.Categorical(values)
    codes, listed = labels.codes[rows], np.arange(len(labels.categories))
    if len(listed) > (_MOST_DECLARED if is_declared else _MOST_CATEGORIES):
        sizes = np.bincount(labels.codes[labels.codes >= 0], minlength=len(listed))
        listed = np.sort(np.argsort(-sizes, kind="stable")[: len(PALETTE)])
        listed = listed[sizes[listed] > 2]  # A key must not become a list of people's names.
    others = {"name": "Others", "marker": {"color": MUTED}, "legendrank": 1_999}
    series: list[Series] = [(rows[~np.isin(codes, listed)], others)]
    for position, code in enumerate(listed):
        name = plain(level_name(labels.categories[code]))
        series.append((rows[codes == code], {"name": name, "marker": category_marker(position)}))
    return series
