"""Rows as points: one map, or several side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.figures.style import (
    ACCENT,
    MUTED,
    SEQUENTIAL,
    Chart,
    category_marker,
    new_figure,
    plain,
)
from dimred_core.methods.base import sample_rows
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result

MOST_DRAWN = 40_000  # over all panels; a lasso still covers every row

_MOST_IN_3D = 10_000
_MOST_CATEGORIES = 12
_MOST_ROWS_DESCRIBED = 20_000
_MOST_HOVER_COLUMNS = 4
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


@dataclass(frozen=True, eq=False)
class Panel:
    points: np.ndarray
    title: str = ""
    coloring: Coloring | None = None


def default_color(prepared: Prepared) -> str:
    """The first label with few enough values for a key, or "". Never the target."""
    counts = ((name, prepared.frame[name].nunique()) for name in prepared.named(Role.LABEL))
    return next((name for name, count in counts if 1 < count <= _MOST_CATEGORIES), "")


def column_coloring(prepared: Prepared, name: str) -> Coloring | None:
    if not name:
        return None
    is_target = prepared.roles[name] is Role.TARGET
    return Coloring(name, prepared.frame[name], remark=_TARGET_REMARK if is_target else "")


def axis_titles(result: Result, names: Sequence[str] = ()) -> list[str] | None:
    """One title an axis, with its share of variance. None if the axes mean nothing."""
    noun, shares = find_method(result.method).axis, result.model.variance_shares()
    if not noun:
        return None
    titles = [
        (names[axis] if axis < len(names) else "") or f"{noun} {axis + 1}"
        for axis in range(result.points.shape[1])
    ]
    if shares is None:
        return titles
    return [f"{title} ({share:.0%})" for title, share in zip(titles, shares, strict=False)]


def map_chart(
    panels: Sequence[Panel],
    title: str,
    caption: str = "",
    *,
    prepared: Prepared | None = None,
    axes: Sequence[str] | None = None,
    selected: np.ndarray | None = None,
    height: int = 440,
    across: int = 5,
    view: str = "",
) -> Chart:
    """Draw the first two dimensions of each panel, at an equal aspect.

    `prepared` adds hover details. Without `axes` (titles) the axes carry no numbers. `height` is
    that of one line of panels. The user's zoom lasts as long as `view` stays the same.
    """
    count = len(panels[0].points)
    most = MOST_DRAWN // len(panels)
    across = min(across, len(panels))
    lines = -(-len(panels) // across)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for at, panel in enumerate(panels):
        rows = sample_rows(len(panel.points), most, 0)
        suffix = str(at + 1) if at else ""
        for part, trace in _series(panel.coloring, rows, has_scale=at == 0):
            trace["marker"] |= _marker_size(len(rows) * across)
            points = _compact(panel.points[part])
            trace |= {"x": points[:, 0], "y": points[:, 1] if points.shape[1] > 1 else 0 * part}
            trace |= {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
            is_own = len(panel.points) == count
            traces.append(trace | _row_details(prepared if is_own else None, part, len(panels)))
            if selected is not None and is_own:
                traces[-1]["selectedpoints"] = np.flatnonzero(np.isin(part, selected)).tolist()
                traces[-1]["unselected"] = {"marker": {"color": MUTED, "opacity": 0.15}}
        _add_axes(layout, panel, suffix, _cell(at, across, lines, height), axes, len(panels) > 1)
    _list_each_once(traces)
    figure = new_figure(
        [go.Scattergl(trace, mode="markers", _validate=False) for trace in traces],
        height=height * lines,
        uirevision=view or None,
        hovermode="closest",
        margin={"l": 2, "r": 2, "t": 26, "b": 2},
        legend={"y": 0, "yanchor": "top", "tracegroupgap": 0} if axes is None else {},
        **layout,
    )
    if panels[0].coloring and panels[0].coloring.remark:
        caption += f" {panels[0].coloring.remark}"
    if count > most:
        caption += f" A random {most:,} of the {count:,} rows are drawn; a lasso covers them all."
    return Chart(title, caption.strip(), figure)


def space_chart(
    points: np.ndarray, title: str, coloring: Coloring | None, axes: Sequence[str] | None = None
) -> Chart:
    """The first three dimensions, to be turned by hand."""
    rows = sample_rows(len(points), _MOST_IN_3D, 0)
    traces = []
    for part, trace in _series(coloring, rows, has_scale=True):
        trace["marker"] |= {"size": 2.2 if len(rows) > 500 else 4, "symbol": "circle"}
        place = dict(zip("xyz", _compact(points[part, :3]).T, strict=True))
        traces.append(go.Scatter3d(trace | place, mode="markers", showlegend="name" in trace))
    scene: dict[str, Any] = {
        f"{letter}axis": {
            "title": {"text": plain(axes[at]) if axes else ""},
            "showticklabels": bool(axes),
            "nticks": 5,
        }
        for at, letter in enumerate("xyz")
    }
    scene |= {"aspectmode": "cube" if axes else "data"}
    scene |= {"camera": {"eye": {"x": 1.5, "y": 1.5, "z": 0.7}}}
    caption = "Drag to turn the first three dimensions."
    if len(rows) < len(points):
        caption += f" A random {len(rows):,} of the {len(points):,} rows are drawn."
    figure = new_figure(traces, height=520, scene=scene)
    return Chart(title, caption, figure.update_traces(hoverinfo="name"))


def _compact(points: np.ndarray) -> np.ndarray:
    """Half the bytes for the browser, unless the numbers are too large or small for that."""
    return points.astype(np.float32) if 1e-30 < np.abs(points).max(initial=0) < 1e30 else points


def _marker_size(crowd: int) -> dict[str, float]:
    size = float(np.clip(42 / (crowd + 1) ** 0.27, 2.2, 10))
    return {"size": round(size, 1), "opacity": 0.9 if crowd < 500 else 0.75}


def _series(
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


def _list_each_once(traces: list[dict[str, Any]]) -> None:
    listed = set()
    for trace in traces:
        name = trace.get("name")
        trace |= {"showlegend": name is not None and name not in listed, "legendgroup": name or ""}
        listed.add(name)


def _row_details(prepared: Prepared | None, rows: np.ndarray, panels: int) -> dict[str, Any]:
    if prepared is None:
        return {"hoverinfo": "none"}
    details = {"meta": "rows", "customdata": prepared.rows[rows].astype(np.int32)}
    names = prepared.named(Role.IDENTIFIER) + prepared.named(Role.LABEL, Role.DATE)
    if not names or len(prepared.rows) * panels > _MOST_ROWS_DESCRIBED:
        return details | {"hovertemplate": "Row %{customdata}<extra></extra>"}
    lines = []
    for name in names[:_MOST_HOVER_COLUMNS]:
        codes, cells = pd.factorize(prepared.frame[name].iloc[rows].astype("str"))
        prefix = f"<br>{plain(name)}: "
        lines.append(np.array([prefix + plain(cell[:60]) for cell in cells] + [""], object)[codes])
    text = np.sum(lines, axis=0).tolist()
    template = "Row %{customdata}%{hovertext}<extra></extra>"
    return details | {"hovertext": text, "hovertemplate": template}


def _cell(at: int, across: int, lines: int, height: int) -> tuple[list[float], list[float]]:
    line, column = divmod(at, across)
    gap_x, gap_y = 0.012, 30 / (height * lines)
    width, tall = (1 + gap_x) / across, (1 + gap_y) / lines
    x = [column * width, (column + 1) * width - gap_x]
    y = [1 - (line + 1) * tall + gap_y, 1 - line * tall]
    return np.clip(x, 0, 1).tolist(), np.clip(y, 0, 1).tolist()


def _add_axes(
    layout: dict[str, Any],
    panel: Panel,
    suffix: str,
    cell: tuple[list[float], list[float]],
    titles: Sequence[str] | None,
    framed: bool,
) -> None:
    bare = {"showticklabels": False, "showgrid": False, "showline": framed, "mirror": framed}
    for axis, (letter, other) in enumerate([("x", "y"), ("y", "x")]):
        has_title = titles is not None and axis < len(titles)
        look = {"title": {"text": plain(titles[axis])}} if titles and has_title else bare
        place = {"domain": cell[axis], "anchor": other + suffix, "zeroline": has_title}
        layout[f"{letter}axis{suffix}"] = look | place
    layout[f"yaxis{suffix}"]["scaleanchor"] = f"x{suffix}"
    if panel.title:
        place = {"x": sum(cell[0]) / 2, "y": cell[1][1], "xref": "paper", "yref": "paper"}
        anchors = {"xanchor": "center", "yanchor": "bottom", "showarrow": False}
        layout["annotations"].append({"text": plain(panel.title), **place, **anchors})
