"""Draw a method's own evidence, whatever the method."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from dimred_core.figures.axes import named_axis
from dimred_core.figures.style import (
    CONTRAST,
    MUTED,
    Chart,
    category_marker,
    new_figure,
    plain,
)
from dimred_core.methods.base import Detail

_WEBGL_POINTS = 1_000
_MARKED_POINTS = 30


def detail_chart(detail: Detail) -> Chart:
    """A chart of any kind of detail. An interface with tables of its own can show `frame`."""
    draw = {"table": _table, "bar": _bars}.get(detail.kind, _points_and_lines)
    figure = draw(detail)
    cutoff = {"color": MUTED, "dash": "dash", "width": 1}
    for x in detail.x_marks:
        figure.add_vline(x, line=cutoff)
    for y in detail.y_marks:
        figure.add_hline(y, line=cutoff)
    return Chart(detail.title, detail.caption, figure)


def _y_title(detail: Detail) -> str:
    return detail.y_title or (detail.frame.columns[1] if detail.frame.shape[1] == 2 else "")


def _points_and_lines(detail: Detail) -> go.Figure:
    x_name, *series = detail.frame.columns
    traces = [_series(detail, name, position) for position, name in enumerate(series)]
    figure = new_figure(traces, x=x_name, y=_y_title(detail), showlegend=len(series) > 1)
    x = detail.frame[x_name]
    if x.dtype.kind in "iu" and len(x) and np.ptp(x) <= 12:
        figure.update_xaxes(dtick=1)
    return figure.update_yaxes(rangemode="tozero")


def _series(detail: Detail, name: str, position: int) -> go.Scatter | go.Scattergl:
    frame = detail.frame[detail.frame[name].notna()]
    marker = category_marker(position)
    look: dict[str, Any] = {"marker": marker}
    if detail.kind == "line":
        look["mode"] = "lines+markers" if len(frame) <= _MARKED_POINTS else "lines"
        look["line"] = {"color": marker["color"]}
    elif name in detail.lines:
        look |= {"mode": "lines", "line": {"color": CONTRAST}}
    else:
        crowded = len(frame) > _WEBGL_POINTS
        look["mode"] = "markers"
        look["marker"] = marker | {"size": 4 if crowded else 7, "opacity": 0.5 if crowded else 0.8}
    if detail.names_rows:
        look |= {
            "meta": "rows",
            "customdata": frame.index.to_numpy(),
            "hovertemplate": "Row %{customdata}<br>%{x:.3g}, %{y:.3g}",
        }
    # One renderer for the whole chart, because WebGL points would cover an SVG line.
    trace = go.Scattergl if len(detail.frame) > _WEBGL_POINTS else go.Scatter
    return trace(x=frame.iloc[:, 0].to_numpy(), y=frame[name].to_numpy(), name=plain(name), **look)


def _bars(detail: Detail) -> go.Figure:
    x_name, *series = detail.frame.columns
    axis = named_axis(detail.frame[x_name], 32)
    positions, names = axis["tickvals"], axis["ticktext"]
    traces = [
        go.Bar(x=positions, y=detail.frame[name].to_numpy(), name=plain(name)) for name in series
    ]
    figure = new_figure(traces, x=x_name, y=_y_title(detail), showlegend=len(series) > 1)
    figure.update_xaxes(axis, ticklabeloverflow="allow")
    is_crowded = len(names) * (1 + max(map(len, names))) > 50
    return figure.update_xaxes(tickangle=-50) if is_crowded else figure


def _table(detail: Detail) -> go.Figure:
    cells = [[_cell(value) for value in column] for _, column in detail.frame.items()]
    look = {"align": "left", "fill": {"color": "rgba(0,0,0,0)"}, "line": {"color": MUTED}}
    table = go.Table(
        header={"values": [f"<b>{plain(name)}</b>" for name in detail.frame], **look},
        cells={"values": cells, "height": 26, **look},
    )
    return new_figure([table], height=min(520, 80 + 26 * len(detail.frame)))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else f"{value:.3g}"
    return plain(value)
