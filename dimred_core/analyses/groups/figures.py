"""Charts of what sets groups apart, and of how labels mix."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.analyses.groups.evidence import VERDICTS, Groups
from dimred_core.analyses.groups.findings import named_labels
from dimred_core.analyses.groups.markers import MarkerProfile
from dimred_core.analyses.groups.outside import Association
from dimred_core.analyses.groups.portraits import Portraits
from dimred_core.analyses.groups.profile_findings import notable_effects
from dimred_core.analyses.groups.profiles import Profile
from dimred_core.data.prepare import Prepared
from dimred_core.figures.axes import named_axis, shortened
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.named import (
    MOST_BARS,
    MOST_LINES,
    NAME_LETTERS,
    PALE,
    SHARES,
    SIGNED,
    grid_height,
    named_bars,
    shaded_grid,
)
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
from dimred_core.notes import amount

_FEWEST_LETTERS = 9
_VERDICT_COLORS = {"holds": ACCENT, "overlaps": "#7DB8E3", "one-column": "#B9A3D0",
                   "one-word": "#B9A3D0", "slice": MUTED, "fragile": CONTRAST}  # fmt: skip


def groups_chart(prepared: Prepared, result: Result, coloring: Coloring | None) -> Chart:
    """The map, with each group's number written on it in place of a legend."""
    title, panel = f"{find_method(result.method).title} map", Panel(result.points, "", coloring)
    chart = map_chart([panel], title, prepared=prepared, axes=axis_titles(result), height=380)
    if coloring is None:
        return chart
    marks = []
    for code in range(min(len(coloring.values.categories), MOST_LINES)):
        points = as_drawn(result.points[coloring.values.codes == code])
        if not len(points):
            continue
        # A member, since the centre of a group that is drawn in pieces can be empty space.
        central = points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]
        place = {"x": central[0], "y": central[1], "showarrow": False}
        look = {"bgcolor": PALE, "font": {"color": "#1B2430", "size": 12}, "opacity": 0.9}
        marks.append({"text": f"<b>{code + 1}</b>", **place, **look})
    chart.figure.update_layout(annotations=marks, showlegend=False)
    return chart


def portraits_chart(portraits: Portraits, names: dict[int, str]) -> Chart:
    """A line for each defining column, and a column for each group."""
    shifts, typical = portraits.shifts.head(MOST_LINES).T, portraits.typical.head(MOST_LINES).T
    cells = [
        ["" if np.isnan(x) else f"{x:.0%}" if is_share else amount(x, 3) for x in line]
        for line, is_share in zip(typical.to_numpy(), portraits.is_share, strict=True)
    ]
    shifts.index = [name.replace("=", ": ", 1) for name in shifts.index]
    figure = shaded_grid(shifts, "%{text}", text=cells, colorscale=SIGNED, zmin=-2, zmax=2)
    letters = 78 // shifts.shape[1]  # It must also fit the report, which is narrower than a page.
    heads = [_wrapped(number, names[number], letters) for number in shifts.columns]
    figure.update_xaxes(ticktext=heads, tickangle=0)
    figure.update_layout(height=grid_height(shifts) + 35)
    caption = (
        "Each group's median in the column's own units, or the share of its rows. Blue is above "
        "the average and orange below. These columns formed the groups, so they describe them and "
        "do not confirm them."
    )
    if portraits.noun != "column":
        caption = (
            f"The share of each group's rows that have the {portraits.noun}. Blue is above the "
            "average. These describe the groups, and do not confirm them."
        )
    if shifts.isna().all().any():
        caption += " A group with very few rows is left blank."
    return Chart("Who the groups are", caption, figure)


def _numbered(names: dict[int, str]) -> dict[int, str]:
    return {number: f"{number}. {name}" for number, name in names.items()}


def _wrapped(number: int, name: str, letters: int) -> str:
    if letters < _FEWEST_LETTERS:
        return str(number)
    lines = textwrap.wrap(f"{number}. {name}", letters, max_lines=3, placeholder="…")
    return "<br>".join(map(plain, lines))


def counts_chart(by_count: pd.DataFrame) -> Chart:
    """`by_count` is from `stability_by_count`."""
    bars = [
        go.Bar(
            x=by_count.index,
            y=by_count[verdict],
            name=verdict,
            marker_color=_VERDICT_COLORS[verdict],
        )
        for verdict in VERDICTS
        if by_count[verdict].any()
    ]
    figure = new_figure(bars, x="Number of groups", y="Groups with each verdict", height=300)
    figure.update_layout(barmode="stack", showlegend=True).update_xaxes(dtick=1)
    caption = "The best division into each number. Fragile groups change with the sample."
    return Chart("Which numbers of groups are stable", caption, figure)


def effects_chart(profile: Profile, title: str = "What sets these rows apart") -> Chart:
    if isinstance(profile, MarkerProfile):
        return _markers_chart(profile, title)
    effects = profile.effects["effect"].head(MOST_BARS).rename(lambda x: x.replace("=", ": ", 1))
    figure = named_bars(effects, "Difference, in standard deviations", "%{x:+.2f}")
    figure.update_traces(marker_color=np.where(effects > 0, ACCENT, CONTRAST).tolist())
    caption = "Differences in means. Right is higher than the other rows; left is lower."
    return Chart(title, caption, figure)


def _markers_chart(profile: MarkerProfile, title: str) -> Chart:
    best = notable_effects(profile).head(MOST_BARS)
    figure = named_bars(best["mean"], f"Share of the {profile.unit}s", "%{x:.0%}")
    figure.update_traces(marker_color=ACCENT, name="Here")
    figure.add_traces(named_bars(best["rest_mean"], "", "%{x:.0%}").data)
    figure.data[1].update(marker_color=MUTED, name="Elsewhere", width=0.35)
    figure.update_layout(barmode="overlay", showlegend=True).update_xaxes(tickformat=".0%")
    caption = f"The {profile.noun}s that are commoner here than elsewhere, the most telling first."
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
        y = named_axis([column], NAME_LETTERS) | {"tickvals": [-0.5]}
        up = 1 - (at + 0.58) / count, 1 - at / count
        layout |= panel_axes(at, {"showgrid": False}, y, (0, 1), up)
    caption = "In original units. A box holds the middle half of the rows, and its whiskers 90%."
    return Chart("How the values are spread", caption, new_figure(traces, height=340, **layout))


def association_chart(found: Association, names: dict[int, str]) -> Chart:
    title, table = (
        f"Groups by {found.column}",
        found.table.head(MOST_LINES).rename(index=_numbered(names)),
    )
    if not found.is_measure:
        figure = shaded_grid(table, "%{z:.0%}", colorscale=SHARES, zmin=0, zmax=1)
        figure.update_yaxes(ticktext=_whole(table.index))
        return Chart(
            title, "The share of each group's rows in each category.", figure, (found.column,)
        )
    low, middle, high = table.to_numpy().T
    spread = {"array": high - middle, "arrayminus": middle - low}
    points = go.Scatter(x=middle, error_x=spread, mode="markers", marker_size=10, hoverinfo="x")
    figure = new_figure([points], x=found.column, height=grid_height(table))
    figure.update_yaxes(named_axis(table.index, downwards=True), ticktext=_whole(table.index))
    return Chart(
        title, "Each group's median, and the range of its middle half.", figure, (found.column,)
    )


def scores_chart(means: pd.DataFrame, names: dict[int, str], noun: str) -> Chart:
    table = means.head(MOST_LINES).rename(index=_numbered(names))
    figure = shaded_grid(table, "%{z:+.1f}", colorscale=SIGNED, zmin=-2.5, zmax=2.5)
    figure.update_yaxes(ticktext=_whole(table.index))
    caption = (
        "Each group's mean score, in standard deviations from the average. The scores come from "
        "the same columns as the groups, so they describe the groups and do not confirm them."
    )
    return Chart(f"Groups on the {noun}", caption, figure)


def _whole(names: pd.Index) -> list[str]:
    """Unlike what columns' names share, what groups' names share is part of who they are."""
    return [plain(shortened(name, 44)) for name in names]


def drivers_chart(drivers: pd.Series) -> Chart:
    figure = named_bars(
        drivers.head(MOST_BARS), "Share of the column that the map tells", "%{x:.0%}"
    )
    figure.update_xaxes(tickformat=".0%", range=[0, 1])
    caption = "How well a row's neighbours on the map predict each column."
    return Chart("Columns that drive the layout", caption, figure)


def group_coloring(groups: Groups, names: Sequence[str] = ()) -> Coloring | None:
    """None if there are no groups."""
    if not groups.groups:
        return None
    return Coloring("Group", named_labels(groups, names), absent="No group")
