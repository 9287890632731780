"""Which columns each component follows."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.analyses.components.bootstrap import LoadingIntervals
from dimred_core.analyses.components.meaning import Meaning
from dimred_core.figures.axes import named_axis, shortened
from dimred_core.figures.panels import on_panel, panel_axes, panel_heading
from dimred_core.figures.style import ACCENT, CONTRAST, MUTED, Chart, new_figure, plain

_MOST_PANELS, _ACROSS, _BARS = 9, 3, 8
_MOST_SHADED_CELLS = 3_000  # Shading goes cell by cell, and more would slow every redraw.
_MOST_ARROWS = 60


def shaded_table(table: pd.DataFrame) -> Any:
    """Blue for positive and orange for negative, deeper with size. None if it is too large."""
    if table.size > _MOST_SHADED_CELLS:
        return None
    depths = np.round(0x90 * table.abs() / max(table.abs().max(axis=None), 1)).astype(int)
    hues = np.where(table < 0, f"background-color: {CONTRAST}", f"background-color: {ACCENT}")
    shades = hues + np.char.mod("%02x", depths.to_numpy())
    return table.style.apply(lambda _: shades, axis=None).format(precision=2)


def top_columns_chart(
    meaning: Meaning, intervals: LoadingIntervals | None = None, most: int = _MOST_PANELS
) -> Chart:
    count, bars = min(len(meaning.names), most), min(len(meaning.loadings), _BARS)
    across = min(count, _ACROSS)
    lines, line_height = -(-count // across), 22 * bars + 62
    reach = max(1.0, meaning.loadings.abs().max(axis=None)) * 1.05
    traces, headings = [], []
    layout: dict[str, Any] = {}
    for at in range(count):
        top, (line, column) = meaning.top_columns(at, bars), divmod(at, across)
        bar = go.Bar(
            on_panel(at),
            x=top.to_numpy(),
            orientation="h",
            marker={"color": np.where(top < 0, CONTRAST, ACCENT)},
            hovertext=[plain(name) for name in top.index],
            hovertemplate="%{hovertext}: %{x:.2f}<extra></extra>",
        )
        if intervals is not None:
            rows = meaning.loadings.index.get_indexer(top.index)
            above, below = intervals.high[rows, at] - top, top - intervals.low[rows, at]
            bar.error_x = {"array": above, "arrayminus": below, "color": MUTED, "width": 3}
        traces.append(bar)
        x = {"range": [-reach, reach], "zeroline": True, "tickvals": [-1, -0.5, 0, 0.5, 1]}
        y = named_axis(top.index, 20, downwards=True)
        extent = column / across + 0.14, (column + 1) / across - 0.01
        up = 1 - (line + 1 - 56 / line_height * (line < lines - 1)) / lines, 1 - line / lines
        layout |= panel_axes(at, x, y, extent, (max(up[0], 0), up[1]))
        headings.append(panel_heading(at, axis_title(meaning, at)))
    caption = "The columns that each component follows most. Blue rises with it and orange falls."
    if intervals is not None:
        caption += " Whiskers are 95% bootstrap intervals."
    if count < len(meaning.names):
        caption += f" The first {count} components are shown." if count > 1 else ""
    figure = new_figure(
        traces, height=lines * line_height, annotations=headings, showlegend=False, **layout
    )
    return Chart("Top columns", caption, figure)


def axis_title(meaning: Meaning, position: int) -> str:
    return f"{meaning.names[position]} ({meaning.shares[position]:.0%})"


def circle_chart(meaning: Meaning, pair: tuple[int, int] = (0, 1)) -> Chart:
    tips = meaning.correlations.iloc[:, list(pair)]
    ring = {"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1}
    square = {"range": [-1.12, 1.12], "zeroline": True, "showgrid": False}
    drawn = longest_first(tips).head(_MOST_ARROWS)
    figure = new_figure(
        [_arrows(drawn)],
        x=axis_title(meaning, pair[0]),
        y=axis_title(meaning, pair[1]),
        height=420,
        shapes=[ring | {"line": {"color": MUTED, "width": 1}}],
        annotations=tip_labels(drawn, 1.0),
        xaxis=square,
        yaxis=square | {"scaleanchor": "x"},
    )
    caption = "Each arrow is a column's correlation with the two components; hover for its name. "
    if meaning.is_oblique:
        caption += "They are correlated, so an arrow can pass the circle."
    else:
        caption += "One that nears the circle is well shown; long ones side by side go together."
    if len(tips) > _MOST_ARROWS:
        caption += f" The longest {_MOST_ARROWS} are drawn."
    return Chart("Correlation circle", caption, figure)


def _arrows(tips: pd.DataFrame) -> go.Scatter:
    path = np.stack([np.zeros(tips.shape), tips, np.full(tips.shape, np.nan)], axis=1)
    return go.Scatter(
        x=path[:, :, 0].ravel(),
        y=path[:, :, 1].ravel(),
        mode="lines+markers",
        line={"color": ACCENT, "width": 1.2},
        marker={"symbol": "arrow", "angleref": "previous", "size": [0, 9, 0] * len(tips)},
        hovertext=[text for name in tips.index for text in ("", plain(name), "")],
        hoverinfo="text",
        showlegend=False,
    )


def longest_first(tips: pd.DataFrame) -> pd.DataFrame:
    return tips.iloc[np.argsort(-np.linalg.norm(tips, axis=1), kind="stable")]


def tip_labels(tips: pd.DataFrame, reach: float) -> list[dict[str, Any]]:
    """Annotations for the arrows in turn, leaving out any that would cover an earlier one."""
    labels: list[dict[str, Any]] = []
    for name, x, y in tips.itertuples():
        if all(abs(y - z["y"]) > 0.11 * reach or abs(x - z["x"]) > 0.75 * reach for z in labels):
            # A name beside an arrow that points sideways would run off the plot.
            side = "center" if abs(x) > 0.6 * reach else "left" if x >= 0 else "right"
            anchors = {"xanchor": side, "yanchor": "bottom" if y >= 0 else "top"}
            words = {"text": plain(shortened(name, 18)), "font": {"size": 11}, "showarrow": False}
            labels.append({"x": x, "y": y, **anchors, **words})
    return labels
