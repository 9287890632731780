"""The charts that go with the groups' cards."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.data.sampling import sample_rows
from dimred_core.figures.axes import line_for_each, shortened
from dimred_core.figures.coloring import Coloring
from dimred_core.figures.named import SHARES, shaded_grid
from dimred_core.figures.scatter import Panel, map_chart
from dimred_core.figures.style import Chart, category_marker, plain
from dimred_core.notes import upper_first

if TYPE_CHECKING:
    from dimred_core.analyses.groups.outcome import GroupOutcomes

_MOST_POINTS, _MOST_CLASSES, _LONGEST_NAME = 1_200, 10, 56
_FEWEST_SEEN = 30  # of a group's rows, which a sample of the map could miss


def group_color(number: int) -> str:
    return category_marker(number - 1)["color"]


def group_bars(names: Collection[str], bars: list[go.Bar], x: str) -> go.Figure:
    """A line for each group, under its whole name: what names share is part of who they are."""
    figure = line_for_each(names, bars, x)
    return figure.update_yaxes(ticktext=[plain(shortened(name, _LONGEST_NAME)) for name in names])


def place_chart(points: np.ndarray, labels: np.ndarray, number: int) -> Chart:
    """One group on a light copy of the map."""
    members = np.flatnonzero(labels == number)
    some = members[sample_rows(len(members), _FEWEST_SEEN, 0)]
    rows = np.union1d(sample_rows(len(points), _MOST_POINTS, 0), some)
    inside = pd.Categorical.from_codes(np.where(labels[rows] == number, 0, -1), ["This group"])
    panel = Panel(points[rows], coloring=Coloring("Group", inside, absent="Other rows"))
    chart = map_chart([panel], "Where it lies on the map")
    own = {"color": group_color(number), "size": 6, "opacity": 0.9}
    chart.figure.update_traces(marker={"size": 4, "color": "#CBD2DA"})
    chart.figure.update_traces(marker=own, selector={"name": "This group"})
    return chart


def outcomes_chart(outcomes: "GroupOutcomes") -> Chart:
    found, target, column = outcomes.by_group, outcomes.by_group.target, outcomes.widest[0]
    shown, title = np.flatnonzero(~np.isnan(found.figures[:, 0])), f"{target.name} by group"
    if len(target.classes) > 2:
        common = np.sort(np.argsort(-found.overall, kind="stable")[:_MOST_CLASSES])
        table = pd.DataFrame(found.figures, _numbered(outcomes), target.classes).iloc[shown, common]
        figure = shaded_grid(table, "%{z:.0%}", colorscale=SHARES, zmin=0, zmax=1)
        figure.update_yaxes(ticktext=[plain(shortened(x, _LONGEST_NAME)) for x in table.index])
        return Chart(title, "The share of each group's rows in each class.", figure, (target.name,))
    order = shown[np.argsort(-found.figures[shown, column], kind="stable")]
    figures = found.figures[order, column]
    bars = go.Bar(
        x=figures,
        orientation="h",
        marker_color=[group_color(at + 1) for at in order],
        text=list(map(target.show, figures)),
        textposition="outside",
        cliponaxis=False,
        hoverinfo="text",
    )
    axis = upper_first(target.subject(column).removeprefix("the "))
    figure = group_bars(_numbered(outcomes)[order], [bars], axis)
    figure.update_xaxes(tickformat=".0%" if target.classes else ",~r")
    figure.update_layout(margin={"t": 4, "r": 44})
    caption = "Belonging to a group goes with these figures, and need not cause them."
    return Chart(title, caption, figure, (target.name,))


def _numbered(outcomes: "GroupOutcomes") -> np.ndarray:
    return np.array([f"{at}. {name}" for at, name in enumerate(outcomes.names, start=1)])
