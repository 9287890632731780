"""Rows as points: one map, or several side by side."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.figures.anonymous import OF_A_ROW
from dimred_core.figures.coloring import Coloring, colored_series, flat_colors, only_selected
from dimred_core.figures.hover import row_details
from dimred_core.figures.labels import Naming, add_labels
from dimred_core.figures.panels import (
    heading_room,
    on_panel,
    panel_arrangements,
    panel_axes,
    panel_heading,
)
from dimred_core.figures.raster import density_image
from dimred_core.figures.style import (
    MUTED,
    Chart,
    new_figure,
    plain,
)
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result, as_drawn

MOST_DRAWN = 40_000  # over all panels; the other rows show as density
_MOST_IN_A_PANEL = 20_000
_MOST_SELECTED_ADDED = 2_000  # so that a search's matches show, whether sampled or not
_MOST_IN_3D = 10_000
_MOST_STEPS = 3_000  # of a path
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)])


@dataclass(frozen=True, eq=False)
class Panel:
    points: np.ndarray
    title: str = ""
    coloring: Coloring | None = None
    drawable: np.ndarray | None = None  # positions of the rows that may be dots, if not all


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
    hidden: Collection[str] = (),
    naming: Naming | None = None,
    paths: Sequence[np.ndarray] = (),
) -> Chart:
    """Draw the first two dimensions of each panel, at an equal aspect.

    `prepared` adds hover details. Without `axes` (titles) the axes carry no numbers. `height` is
    that of one line of panels. The user's zoom lasts as long as `view` stays the same. `hidden`
    names entries of the key. Each of `paths` has positions of rows to join on the first panel.
    """
    first, count = panels[0], len(panels[0].points)
    most, across = min(MOST_DRAWN // len(panels), _MOST_IN_A_PANEL), min(across, len(panels))
    traces = [_path_trace(as_drawn(first.points), paths)] if paths else []
    ends = _path_ends(as_drawn(first.points), paths[0]) if len(paths) == 1 else []
    layout: dict[str, Any] = {"annotations": ends, "images": [], "meta": {}}
    titles = [panel.title for panel in panels]
    arrangements = panel_arrangements(titles, across, height)
    for at, panel in enumerate(panels):
        points, is_own = as_drawn(panel.points), len(panel.points) == count
        rows = _drawn_rows(panel, most, selected if is_own else None)
        series = colored_series(panel.coloring, rows, has_scale=at == 0)
        details = row_details(prepared if is_own else None, [x for x, _ in series], len(panels))
        for (part, trace), hover in zip(series, details, strict=True):
            trace["marker"] |= _marker_size(len(rows) * across)
            x, y = _compact(points[part]).T
            trace |= {"type": "scattergl", "mode": "markers", "x": x, "y": y} | on_panel(at)
            if trace.get("name") in hidden:
                trace["visible"] = "legendonly"
            if selected is not None and is_own:
                trace |= _highlight(np.isin(part, selected), len(selected), trace["marker"])
            traces.append(trace | hover)
        if len(rows) < len(points):
            layers = flat_colors(panel.coloring, len(points), hidden)
            image = density_image(points, only_selected(layers, selected if is_own else None))
            image |= {"xref": on_panel(at)["xaxis"], "yref": on_panel(at)["yaxis"]}
            layout["images"].append(image | {"opacity": 1 if selected is None else 0.6})
            if at == 0:
                caption += f" {len(rows):,} rows are dots; the shading beneath is all {count:,}."
        layout |= _panel_axes(at, arrangements[0]["cells"][at], axes, framed=len(panels) > 1)
        if panel.title:
            layout["annotations"].append(panel_heading(at, panel.title, bold=False, wrap=True))
    _list_each_once(traces)
    if len(panels) > 1:
        layout["meta"]["arrangements"] = arrangements
    if naming:
        add_labels(layout, as_drawn(first.points), naming)
    figure = new_figure(
        traces,
        height=arrangements[0]["height"],
        uirevision=view or None,
        hovermode="closest",
        margin={"l": 2, "r": 2, "t": 2 if naming else max(heading_room(titles), 26), "b": 2},
        legend={"y": 0, "yanchor": "top", "tracegroupgap": 0} if axes is None else {},
        **layout,
    )
    if first.coloring and first.coloring.remark:
        caption += f" {first.coloring.remark}"
    quoted = _quoted(*(panel.coloring for panel in panels))
    return Chart(title, caption.strip(), figure, quoted, first.coloring)


def _drawn_rows(panel: Panel, most: int, selected: np.ndarray | None) -> np.ndarray:
    among = np.arange(len(panel.points)) if panel.drawable is None else panel.drawable
    rows = among[sample_rows(len(among), most, 0)]
    if selected is None or len(rows) == len(panel.points) or len(selected) > _MOST_SELECTED_ADDED:
        return rows
    return np.union1d(rows, selected)


def _highlight(is_selected: np.ndarray, count: int, marker: dict[str, Any]) -> dict[str, Any]:
    """A few rows among many are drawn larger, or they could not be found."""
    size = max(marker["size"], float(np.clip(30 / count**0.3, 0, 12)))
    return {
        "selectedpoints": np.flatnonzero(is_selected).tolist(),
        "selected": {"marker": {"size": size, "opacity": 0.95}},
        "unselected": {"marker": {"color": MUTED, "opacity": 0.18}},
    }


def _path_trace(points: np.ndarray, paths: Sequence[np.ndarray]) -> dict[str, Any]:
    """Lines through the rows in order."""
    step = -(-sum(map(len, paths)) // _MOST_STEPS)
    lines = (np.vstack([points[at[:-1:step]], points[at[-1]], [np.nan] * 2]) for at in paths)
    x, y = _compact(np.vstack(list(lines))).T
    look = {"mode": "lines", "line": {"color": "rgba(138,148,160,0.7)", "width": 1}}
    return {"type": "scattergl", "meta": "rows", "hoverinfo": "skip", "x": x, "y": y} | look


def _path_ends(points: np.ndarray, path: np.ndarray) -> list[dict[str, Any]]:
    """Each word lies on the side of its row where the fewest others are."""
    ends, reach = [], np.ptp(points, axis=0).max() / 12
    for word, place in zip(("Start", "End"), points[path[[0, -1]]], strict=True):
        crowd = [(np.abs(points - place - reach * side) < reach).all(1).sum() for side in _SIDES]
        across, up = 38 * _SIDES[np.argmin(crowd)]
        leader = {"ax": across, "ay": -up, "arrowhead": 0, "arrowwidth": 1.2, "arrowcolor": MUTED}
        ends.append(
            {"name": OF_A_ROW, "text": f"<b>{word}</b>", "x": place[0], "y": place[1]} | leader
        )
    return ends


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
    return (
        points.astype(np.float32) if 1e-30 < np.nanmax(np.abs(points), initial=0) < 1e30 else points
    )


def _marker_size(crowd: int) -> dict[str, float]:
    size = float(np.clip(42 / (crowd + 1) ** 0.27, 2.2, 10))
    return {"size": round(size, 1), "opacity": 0.9 if crowd < 500 else 0.75}


def _list_each_once(traces: list[dict[str, Any]]) -> None:
    listed = set()
    for trace in traces:
        name = trace.get("name")
        trace |= {"showlegend": name is not None and name not in listed, "legendgroup": name or ""}
        listed.add(name)


def _panel_axes(
    position: int, cell: Sequence[list[float]], titles: Sequence[str] | None, framed: bool
) -> dict[str, Any]:
    bare: dict[str, Any] = {"showticklabels": False, "showgrid": False, "automargin": False}
    bare |= {"showline": framed, "mirror": framed}
    titled: list[dict[str, Any]] = [
        {"title": {"text": plain(title)}, "zeroline": True} for title in titles or ()
    ]
    x, y = [*titled, bare, bare][:2]
    equal_aspect = {"scaleanchor": on_panel(position)["xaxis"]}
    return panel_axes(position, x, y | equal_aspect, *cell)
