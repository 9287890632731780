"""New rows over the old map, and the columns that moved."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from dimred_core.analyses.drift import Drift, Placed
from dimred_core.figures.axes import line_for_each
from dimred_core.figures.scatter import Panel, axis_titles, map_chart
from dimred_core.figures.style import ACCENT, CONTRAST, MUTED, Chart
from dimred_core.methods.result import Result, as_drawn

_MOST_DRAWN = 10_000  # of each kind of new row
_MOST_COLUMNS = 15


def new_rows_chart(result: Result, placed: Placed, names: Sequence[str] = ()) -> Chart:
    caption = (
        "New rows were placed without refitting. A crossed row is far from the training rows in "
        "the table itself, wherever it is drawn."
    )
    if len(placed.points) > _MOST_DRAWN:
        caption += f" At most {_MOST_DRAWN:,} new rows of each kind are drawn."
    shown = _within_sight(placed, result.points)
    if not np.array_equal(shown, placed.points[:, :2], equal_nan=True):
        caption += " Rows that fall far off the map are drawn at its edge."
    chart = map_chart(
        [Panel(result.points)],
        "New rows over the old map",
        caption,
        axes=axis_titles(result, names),
        height=400,
    )
    chart.figure.update_traces(
        name="Training rows",
        showlegend=True,
        marker={"color": MUTED, "opacity": 0.35},
        hoverinfo="skip",
    )
    usual = {"color": ACCENT, "size": 7 if len(placed.points) < 500 else 4, "opacity": 0.85}
    kinds = (
        ("New rows", placed.is_placed & ~placed.unusual, usual),
        ("Unlike the training rows", placed.unusual, {"color": CONTRAST, "symbol": "x", "size": 9}),
    )
    for name, chosen, marker in kinds:
        rows = np.flatnonzero(chosen)
        rows = rows[:: max(1, -(-len(rows) // _MOST_DRAWN))]
        x, y = as_drawn(shown[rows]).astype(np.float32).T
        chart.figure.add_scattergl(
            x=x,
            y=y,
            name=name,
            mode="markers",
            marker=marker,
            meta="rows",
            customdata=rows.astype(np.int32),
            hovertemplate="New row %{customdata}<extra></extra>",
        )
    return chart


def _within_sight(placed: Placed, old: np.ndarray) -> np.ndarray:
    """One wild row must not shrink the map to a dot."""
    new = placed.points[:, :2]
    usual = np.vstack([new[placed.is_placed & ~placed.unusual], old[:, :2]])
    if not len(usual):  # A project without its data has no old points.
        return new
    low, high = usual.min(axis=0), usual.max(axis=0)
    margin = (high - low).max() / 2
    return np.clip(new, low - margin, high + margin)


def shift_chart(drift: Drift) -> Chart:
    columns = drift.columns.dropna(subset="shift").head(_MOST_COLUMNS)
    moved = columns.index.isin(drift.moved)
    traces = [
        go.Scatter(
            x=columns["shift"][chosen],
            y=np.flatnonzero(chosen),
            name=name,
            mode="markers",
            marker={"color": color, "symbol": symbol, "size": 9},
            error_x={"array": columns["spread"][chosen], "width": 0},
            hovertemplate="%{x:+.2f} deviations<extra></extra>",
            showlegend=True,
        )
        for name, chosen, color, symbol in (
            ("Changed", moved, CONTRAST, "diamond"),
            ("No clear change", ~moved, MUTED, "circle"),
        )
    ]
    figure = line_for_each(columns.index, traces, x="Standard deviations from the training mean")
    figure.add_vrect(-1, 1, fillcolor=MUTED, opacity=0.12, line={"width": 0}, layer="below")
    caption = (
        "The new rows' mean, and one deviation either side of it. The training rows' line would "
        "just fill the shaded band."
    )
    return Chart("Columns that moved most", caption, figure)
