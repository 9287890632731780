"""Charts of factor models."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.data.short_names import short_names
from dimred_core.figures.axes import MOST_LETTERS, named_axis
from dimred_core.figures.style import (
    CONTRAST,
    DIVERGING,
    MUTED,
    Chart,
    category_marker,
    new_figure,
    plain,
)
from dimred_core.methods.factors.scales import SALIENT
from dimred_core.methods.factors.screening import Screening
from dimred_core.methods.factors.tables import FactorTables, short_number
from dimred_core.methods.result import Result
from dimred_core.notes import listing

MOST_ITEMS = 48


def loadings_chart(
    result: Result, names: Sequence[str] = (), cutoff: float = SALIENT, *, narrow: bool = False
) -> Chart:
    """Items run across, to fit a screen, or down if the space is `narrow`."""
    tables = FactorTables.of(result, names)
    loadings = tables.by_item(tables.model.loadings)
    labels = dict(zip(loadings.index, short_names(loadings.index), strict=True))
    loadings, omission = strongest_items(loadings)
    grid = loadings if narrow else loadings.T
    cells, (lines, across) = grid.to_numpy(), grid.shape
    heat = go.Heatmap(
        z=cells,
        hovertext=[[f"{plain(line)}, {plain(column)}" for column in grid] for line in grid.index],
        hovertemplate="%{hovertext}: %{z:.2f}<extra></extra>",
        colorscale=DIVERGING,
        zmin=-1.15,  # Short of full colour, so that the numbers stay readable.
        zmax=1.15,
        showscale=False,
        xgap=1,
        ygap=1,
    )
    # A heatmap's own numbers turn white on pale cells. These take the theme's colour.
    y, x = np.nonzero(np.abs(cells) >= cutoff)
    numbers = go.Scatter(
        x=x,
        y=y,
        text=list(map(short_number, cells[y, x])),
        textfont={"size": 12 if across <= 30 else 9},
        mode="text",
        hoverinfo="skip",
    )
    grid = grid.rename(labels, axis="index" if narrow else "columns")
    longest = min(max(map(len, grid.columns)), MOST_LETTERS)
    slanted = longest * across > (70 if narrow else 110)
    figure = new_figure(
        [heat, numbers],
        showlegend=False,
        height=min(44 * lines, max(260, 15 * lines)) + 45 + 5 * longest * slanted,
        minreducedheight=30,  # Plotly would sooner clip the labels than draw under 64 pixels.
        margin={"t": 4},
        xaxis=_fixed_axis(grid.columns)
        | {"tickangle": -45 * slanted, "side": "top" if narrow else "bottom"},
        yaxis=_fixed_axis(grid.index, downwards=True),
    )
    caption = (
        "Each cell is how strongly a factor drives a column: blue with it, orange against it. "
        f"Numbers start at {cutoff:.2f}.{omission}"
    )
    return Chart("Loadings", caption, figure)


def parallel_chart(screening: Screening) -> Chart:
    parallel, found = screening.parallel, screening.counted
    assert parallel is not None
    shown = slice(max(12, 2 * (screening.suggested_k or 0)))
    ranks = np.arange(1, len(parallel.observed) + 1)[shown]
    chance = {"color": MUTED, "dash": "dash"}
    traces = [
        go.Scatter(x=ranks, y=parallel.observed[shown], name="This table", mode="lines+markers"),
        go.Scatter(x=ranks, y=parallel.threshold[shown], name="Chance", mode="lines", line=chance),
    ]
    caption = "A factor counts while its eigenvalue stands above what unrelated columns give."
    if found and found.basis in ("changes", "trend"):
        caption += " These eigenvalues are of the columns' changes over time."
    elif found and found.basis == "within":
        caption += " These eigenvalues are of the columns within each unit."
    elif found and found.count:
        first = min(parallel.count, found.count)
        bars = {"symbol": "line-ew", "size": 18, "line": {"color": CONTRAST, "width": 2}}
        name = "Chance, given the factors before"
        x, y = ranks[first : len(found.bars)], found.bars[first:]
        traces.append(go.Scatter(x=x, y=y, name=name, mode="markers", marker=bars))
        caption += (
            " Correlated factors fall below that, so each further one is set against what the "
            "factors before it would give. It counts if every factor keeps three items."
        )
    figure = new_figure(traces, x="Factor", y="Eigenvalue", height=300, yaxis_rangemode="tozero")
    return Chart("Parallel analysis", caption, figure.update_xaxes(dtick=1 + len(ranks) // 25))


def means_chart(means: pd.DataFrame, margins: pd.DataFrame, leading: Mapping[str, str]) -> Chart:
    """`means` is groups by factors, and the first group is the reference. `leading` is the
    item that rises most with each factor."""
    rises = listing((f"{factor} with {item}" for factor, item in leading.items()), most=8)
    traces = [
        go.Scatter(
            x=line.to_numpy(),
            y=np.arange(len(line)) + 0.7 * ((position + 0.5) / len(means) - 0.5),
            error_x={"array": margins.iloc[position].to_numpy(), "width": 0, "thickness": 1.5},
            name=plain(group),
            mode="markers",
            marker=category_marker(position) | {"size": 9},
            hovertemplate="%{x:.2f}",
        )
        for position, (group, line) in enumerate(means.iterrows())
    ]
    reach = 1.15 * max(0.5, float((means.abs() + margins).max(axis=None)))
    figure = new_figure(
        traces,
        x=f"Standard deviations from {means.index[0]}",
        height=100 + max(36, 9 * len(means)) * means.shape[1],
        xaxis_range=[-reach, reach],
        yaxis=_fixed_axis(means.columns, downwards=True),
    )
    caption = (
        "Where each group stands, allowing for any items that differ. A 95% interval that covers "
        f"0 shows no difference from the first group. Each factor rises with an item: {rises}."
    )
    return Chart("Factor means", caption, figure)


def strongest_items(loadings: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """As many items as can be read, shared evenly among the factors, and a word on the rest."""
    if len(loadings) <= MOST_ITEMS:
        return loadings, ""
    sizes = loadings.abs()
    ranks = sizes.max(axis=1).groupby(sizes.idxmax(axis=1)).rank(method="first", ascending=False)
    kept = np.sort(np.argsort(ranks.to_numpy(), kind="stable")[:MOST_ITEMS])
    return loadings.iloc[kept], f" Shown are the strongest {MOST_ITEMS} of {len(loadings):,} items."


def _fixed_axis(names: pd.Index, downwards: bool = False) -> dict[str, object]:
    """With half a line's room at each end, where text would otherwise widen the range."""
    ends = [-0.5, len(names) - 0.5][:: -1 if downwards else 1]
    return named_axis(names) | {"range": ends, "fixedrange": True, "ticklabelstandoff": 4}
