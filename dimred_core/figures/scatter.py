"""Rows as points: one map, or several side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.data.table import Role
from dimred_core.figures.coloring import Coloring, colored_series
from dimred_core.figures.panels import on_panel, panel_axes, panel_heading
from dimred_core.figures.style import (
    MUTED,
    Chart,
    new_figure,
    plain,
)
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result, as_drawn

MOST_DRAWN = 40_000  # over all panels; a lasso still covers every row

_MOST_IN_3D = 10_000
_MOST_ROWS_DESCRIBED = 20_000
_MOST_HOVER_COLUMNS = 4


@dataclass(frozen=True, eq=False)
class Panel:
    points: np.ndarray
    title: str = ""
    coloring: Coloring | None = None


def axis_names(result: Result, names: Sequence[str] = ()) -> list[str]:
    """The user's `names`, with "Component 2" and the like for each axis that has none."""
    noun = find_method(result.method).axis
    return [
        (names[axis] if axis < len(names) else "") or f"{noun} {axis + 1}"
        for axis in range(result.points.shape[1])
    ]


def axis_titles(result: Result, names: Sequence[str] = ()) -> list[str] | None:
    """One title an axis, with its share of variance. None if the axes mean nothing."""
    if not find_method(result.method).axis:
        return None
    titles, shares = axis_names(result, names), result.model.variance_shares()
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
        for part, trace in colored_series(panel.coloring, rows, has_scale=at == 0):
            trace["marker"] |= _marker_size(len(rows) * across)
            x, y = _compact(as_drawn(panel.points[part])).T
            trace |= {"x": x, "y": y} | on_panel(at)
            is_own = len(panel.points) == count
            traces.append(trace | _row_details(prepared if is_own else None, part, len(panels)))
            if selected is not None and is_own:
                traces[-1]["selectedpoints"] = np.flatnonzero(np.isin(part, selected)).tolist()
                traces[-1]["unselected"] = {"marker": {"color": MUTED, "opacity": 0.15}}
        cell = _cell(at, across, lines, height)
        layout |= _panel_axes(at, cell, axes, framed=len(panels) > 1)
        if panel.title:
            layout["annotations"].append(panel_heading(at, panel.title, bold=False))
    _list_each_once(traces)
    figure = new_figure(
        [trace | {"type": "scattergl", "mode": "markers"} for trace in traces],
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
    return Chart(title, caption.strip(), figure, _quoted(*(panel.coloring for panel in panels)))


def space_chart(
    points: np.ndarray, title: str, coloring: Coloring | None, axes: Sequence[str] | None = None
) -> Chart:
    """The first three dimensions, to be turned by hand."""
    rows = sample_rows(len(points), _MOST_IN_3D, 0)
    traces = []
    for part, trace in colored_series(coloring, rows, has_scale=True):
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
    return Chart(
        title, caption, figure.update_traces(hoverinfo="name", meta="rows"), _quoted(coloring)
    )


def _quoted(*colorings: Coloring | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(coloring.name for coloring in colorings if coloring))


def _compact(points: np.ndarray) -> np.ndarray:
    """Half the bytes for the browser, unless the numbers are too large or small for that."""
    return points.astype(np.float32) if 1e-30 < np.abs(points).max(initial=0) < 1e30 else points


def _marker_size(crowd: int) -> dict[str, float]:
    size = float(np.clip(42 / (crowd + 1) ** 0.27, 2.2, 10))
    return {"size": round(size, 1), "opacity": 0.9 if crowd < 500 else 0.75}


def _list_each_once(traces: list[dict[str, Any]]) -> None:
    listed = set()
    for trace in traces:
        name = trace.get("name")
        trace |= {"showlegend": name is not None and name not in listed, "legendgroup": name or ""}
        listed.add(name)


def _row_details(prepared: Prepared | None, rows: np.ndarray, panels: int) -> dict[str, Any]:
    if prepared is None:
        return {"meta": "rows", "hoverinfo": "none"}
    details = {"meta": "rows", "customdata": prepared.rows[rows].astype(np.int32)}
    names = prepared.named(Role.IDENTIFIER) + prepared.named(Role.LABEL, Role.DATE)
    if not names or len(prepared.rows) * panels > _MOST_ROWS_DESCRIBED:
        return details | {"hovertemplate": "Row %{customdata}<extra></extra>"}
    lines = []
    for name in names[:_MOST_HOVER_COLUMNS]:
        codes, cells = pd.factorize(prepared.frame[name].iloc[rows].astype("str"))
        prefix = f"<br>{plain(name)}: "
        lines.append(np.array([prefix + plain(cell[:60]) for cell in cells] + [""], object)[codes])
    text = np.sum(lines, axis=0)
    template = "Row %{customdata}%{hovertext}<extra></extra>"
    return details | {"hovertext": text, "hovertemplate": template}


def _cell(at: int, across: int, lines: int, height: int) -> tuple[list[float], list[float]]:
    line, column = divmod(at, across)
    gap_x, gap_y = 0.012, 30 / (height * lines)
    width, tall = (1 + gap_x) / across, (1 + gap_y) / lines
    x = [column * width, (column + 1) * width - gap_x]
    y = [1 - (line + 1) * tall + gap_y, 1 - line * tall]
    return np.clip(x, 0, 1).tolist(), np.clip(y, 0, 1).tolist()


def _panel_axes(
    position: int, cell: tuple[list[float], list[float]], titles: Sequence[str] | None, framed: bool
) -> dict[str, Any]:
    bare: dict[str, Any] = {"showticklabels": False, "showgrid": False}
    bare |= {"showline": framed, "mirror": framed}
    titled: list[dict[str, Any]] = [
        {"title": {"text": plain(title)}, "zeroline": True} for title in titles or ()
    ]
    x, y = [*titled, bare, bare][:2]
    equal_aspect = {"scaleanchor": on_panel(position)["xaxis"]}
    return panel_axes(position, x, y | equal_aspect, *cell)
