"""Charts of what sets groups apart, and of how labels mix."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.data.prepare import Prepared
from dimred_core.figures.axes import named_axis
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.panels import on_panel, panel_axes
from dimred_core.figures.scatter import Panel, axis_titles, map_chart
from dimred_core.figures.style import (
    ACCENT,
    CONTRAST,
    MUTED,
    Chart,
    new_figure,
    plain,
)
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result, as_drawn
from dimred_core.validation.groups.outside import Association
from dimred_core.validation.groups.profiles import Profile
from dimred_core.validation.labels import LabelCheck

_MOST_BARS = 12
_MOST_LINES = 25
_MOST_LETTERS = 28
# Opaque and light, so that the dark figures in a cell can be read under either theme.
_PALE = "#EEF2F6"
_SHARES = ((0.0, _PALE), (0.25, "#BCD9F0"), (1.0, "#7DB8E3"))
_SIGNED = ((0.0, "#F2A268"), (0.5, _PALE), (1.0, "#7DB8E3"))


def groups_chart(prepared: Prepared, result: Result, coloring: Coloring | None) -> Chart:
    """The map, with each group's number written on it in place of a legend."""
    title, panel = f"{find_method(result.method).title} map", Panel(result.points, "", coloring)
    chart = map_chart([panel], title, prepared=prepared, axes=axis_titles(result), height=380)
    if coloring is None:
        return chart
    marks = []
    for code in range(min(len(coloring.values.categories), _MOST_LINES)):
        points = as_drawn(result.points[coloring.values.codes == code])
        # A member, since the centre of a group that is drawn in pieces can be empty space.
        central = points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]
        place = {"x": central[0], "y": central[1], "showarrow": False}
        look = {"bgcolor": _PALE, "font": {"color": "#1B2430", "size": 12}, "opacity": 0.9}
        marks.append({"text": f"<b>{code + 1}</b>", **place, **look})
    chart.figure.update_layout(annotations=marks, showlegend=False)
    return chart


def effects_chart(profile: Profile, title: str = "What sets these rows apart") -> Chart:
    effects = profile.effects["effect"].head(_MOST_BARS)
    figure = _bars(effects, "Difference, in standard deviations", "%{x:+.2f}")
    figure.update_traces(marker_color=np.where(effects > 0, ACCENT, CONTRAST).tolist())
    caption = "The columns that differ most. Right is higher than the other rows; left is lower."
    return Chart(title, caption, figure)


def distributions_chart(profile: Profile, name: str = "These rows") -> Chart:
    """A pair of boxes for each leading column, each pair on its own scale."""
    count, traces = len(profile.quantiles), []
    layout: dict[str, Any] = {}
    for at, (column, quantiles) in enumerate(profile.quantiles.items()):
        sides = zip((name, "The rest"), quantiles, (ACCENT, MUTED), strict=True)
        for place, (side, five, color) in enumerate(sides):
            ends = ("lowerfence", "q1", "median", "q3", "upperfence")
            box = {end: [value] for end, value in zip(ends, five, strict=True)}
            traces.append(
                go.Box(
                    **box,
                    y=[-place],
                    orientation="h",
                    name=plain(side),
                    marker_color=color,
                    line_width=1.5,
                    width=0.7,
                    showlegend=at == 0,
                    legendgroup=str(place),
                    **on_panel(at),
                )
            )
        y = named_axis([column], _MOST_LETTERS) | {"tickvals": [-0.5]}
        up = 1 - (at + 0.58) / count, 1 - at / count
        layout |= panel_axes(at, {"showgrid": False}, y, (0, 1), up)
    caption = "In original units. A box holds the middle half of the rows, and its whiskers 90%."
    return Chart("How the values are spread", caption, new_figure(traces, height=340, **layout))


def drivers_chart(drivers: pd.Series) -> Chart:
    figure = _bars(drivers.head(_MOST_BARS), "Share of the column that the map tells", "%{x:.0%}")
    figure.update_xaxes(tickformat=".0%", range=[0, 1])
    caption = "How well a row's neighbours on the map predict each column."
    return Chart("Columns that drive the layout", caption, figure)


def association_chart(found: Association, names: dict[int, str]) -> Chart:
    title, table = f"Groups by {found.column}", found.table.head(_MOST_LINES).rename(index=names)
    if not found.is_measure:
        figure = _grid(table, "%{z:.0%}", colorscale=_SHARES, zmin=0, zmax=1)
        return Chart(title, "The share of each group's rows in each category.", figure)
    low, middle, high = table.to_numpy().T
    spread = {"array": high - middle, "arrayminus": middle - low}
    points = go.Scatter(x=middle, error_x=spread, mode="markers", marker_size=10, hoverinfo="x")
    figure = new_figure([points], x=found.column, height=_height(table))
    figure.update_yaxes(named_axis(table.index, _MOST_LETTERS, downwards=True))
    return Chart(title, "Each group's median, and the range of its middle half.", figure)


def scores_chart(means: pd.DataFrame, names: dict[int, str], noun: str) -> Chart:
    table = means.head(_MOST_LINES).rename(index=names)
    figure = _grid(table, "%{z:+.1f}", colorscale=_SIGNED, zmin=-2.5, zmax=2.5)
    caption = (
        "Each group's mean score, in standard deviations from the average. The scores come from "
        "the same columns as the map, so they describe the groups and do not confirm them."
    )
    return Chart(f"Groups on the {noun}", caption, figure)


def overlap_chart(check: LabelCheck) -> Chart:
    largest = check.categories["rows"].nlargest(_MOST_LINES).index
    kept = check.overlap.index[check.overlap.index.isin(largest)]
    table = check.overlap.loc[kept, kept]
    figure = _grid(table.where(table >= 0.005), "%{z:.0%}", colorscale=_SHARES, zmin=0, zmax=1)
    caption = "Each line shows the labels of a category's neighbours. Off the diagonal is overlap."
    if len(kept) < len(check.overlap):
        caption += f" The {len(kept)} largest of {len(check.overlap):,} categories are shown."
    return Chart("Which categories overlap", caption, figure)


def _bars(values: pd.Series, x: str, number: str) -> go.Figure:
    bars = go.Bar(
        x=values.to_numpy(),
        y=np.arange(len(values)),
        orientation="h",
        text=[plain(name) for name in values.index],
        textposition="none",
        hovertemplate=f"%{{text}}: {number}<extra></extra>",
    )
    figure = new_figure([bars], x=x, height=340)
    return figure.update_yaxes(named_axis(values.index, _MOST_LETTERS, downwards=True))


def _grid(table: pd.DataFrame, number: str, **colors: object) -> go.Figure:
    cells = go.Heatmap(
        z=table.to_numpy(),
        texttemplate=number,
        hovertemplate=f"{number}<extra></extra>",
        hoverongaps=False,
        showscale=False,
        xgap=2,
        ygap=2,
        **colors,
    )
    figure = new_figure([cells], height=_height(table))
    figure.update_xaxes(named_axis(table.columns, _MOST_LETTERS), side="top")
    return figure.update_yaxes(named_axis(table.index, _MOST_LETTERS, downwards=True))


def _height(table: pd.DataFrame) -> int:
    return 90 + 28 * len(table)
