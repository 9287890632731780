"""How far components hold across groups, and what they leave out."""

import numpy as np
import plotly.graph_objects as go

from dimred_core.analyses.components.across import SAME, AcrossGroups
from dimred_core.analyses.components.reconstruction import Reconstruction
from dimred_core.figures.axes import named_axis
from dimred_core.figures.style import ACCENT, CONTRAST, MUTED, Chart, new_figure, plain

_MOST_COLUMNS = 15


def across_chart(across: AcrossGroups, names: list[str]) -> Chart:
    verdicts = np.select([across.holds, across.differs], [2, 0], 1).T
    signs, words = np.array([" ✕", " ?", ""]), np.array(["differs", "too few rows", "holds"])
    cells = go.Heatmap(
        z=verdicts,
        zmin=0,
        zmax=2,
        colorscale=[CONTRAST, MUTED, ACCENT],
        opacity=0.8,
        text=np.char.mod("%.2f", across.congruence.T) + signs[verdicts],
        texttemplate="%{text}",
        textfont={"color": "white"},
        hovertext=words[verdicts],
        hoverinfo="text",
        showscale=False,
        xgap=3,
        ygap=3,
    )
    figure = new_figure(
        [cells],
        x=across.column,
        height=110 + 32 * len(names),
        xaxis=named_axis(across.groups),
        yaxis=named_axis(names, downwards=True),
    )
    caption = (
        f"How well each group's own components match those of all rows; from {SAME} they read "
        "alike. ✕ is worse than a random set of as many rows, and ? has too few rows to tell."
    )
    return Chart("Components within each group", caption, figure, (across.column,))


def kept_by_column_chart(lost: Reconstruction) -> Chart:
    worst = lost.by_column.head(_MOST_COLUMNS)
    bars = go.Bar(
        x=worst["Share kept"],
        orientation="h",
        hovertext=[plain(name) for name in worst.index],
        customdata=worst["Typical error"],
        hovertemplate="%{hovertext}: %{x:.0%}<br>Typical error %{customdata:.3g}<extra></extra>",
    )
    figure = new_figure(
        [bars],
        x="Share of the column's variance kept",
        height=340,
        xaxis={"range": [0, 1], "tickformat": ".0%"},
        yaxis=named_axis(worst.index, downwards=True),
    )
    caption = "The columns that the kept components rebuild worst. Errors are in original units."
    return Chart("By column", caption, figure)


def row_error_chart(lost: Reconstruction) -> Chart:
    counts, edges = np.histogram(lost.by_row, 50, (0, max(lost.by_row.max(), 1e-6)))
    bars = go.Bar(
        x=(edges[1:] + edges[:-1]) / 2,
        y=counts,
        hovertemplate="%{y:,} rows near %{x:.3g}<extra></extra>",
    )
    top = np.log10(counts.max()) + 0.1
    y = {"type": "log", "dtick": 1, "range": [-0.3, top]}
    figure = new_figure(
        [bars], x="Typical error in a row", y="Rows", height=340, yaxis=y, bargap=0.05
    )
    caption = "A row far to the right does not follow the components: an error, or a rare case."
    return Chart("By row", caption, figure)
