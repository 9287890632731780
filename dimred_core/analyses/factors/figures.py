"""Charts of factor models."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.figures.axes import MOST_LETTERS, named_axis, shortened
from dimred_core.figures.style import (
    ACCENT,
    CONTRAST,
    DIVERGING,
    MUTED,
    Chart,
    category_marker,
    new_figure,
    plain,
)
from dimred_core.methods.factors.scales import SALIENT
from dimred_core.methods.factors.tables import FactorTables, short_number
from dimred_core.methods.parallel_analysis import ParallelAnalysis
from dimred_core.methods.result import Result

MOST_ITEMS = 48
_HIDDEN = {"visible": False, "fixedrange": True}
_FACTOR_X, _FACTOR_RADIUS, _ITEM_X = 0.3, 0.1, 0.78


def loadings_chart(
    result: Result, names: Sequence[str] = (), cutoff: float = SALIENT, *, narrow: bool = False
) -> Chart:
    """Items run across, to fit a screen, or down if the space is `narrow`."""
    tables = FactorTables.of(result, names)
    loadings, omission = _strongest(tables.by_item(tables.model.loadings))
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
    longest = min(max(map(len, grid.columns)), MOST_LETTERS)
    slanted = longest * across > (70 if narrow else 110)
    figure = new_figure(
        [heat, numbers],
        showlegend=False,
        height=min(44 * lines, max(260, 15 * lines)) + 45 + 4 * longest * slanted,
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


def parallel_chart(parallel: ParallelAnalysis) -> Chart:
    shown = slice(max(12, 2 * parallel.count))
    ranks = np.arange(1, len(parallel.observed) + 1)[shown]
    chance = {"color": MUTED, "dash": "dash"}
    traces = [
        go.Scatter(x=ranks, y=parallel.observed[shown], name="This table", mode="lines+markers"),
        go.Scatter(x=ranks, y=parallel.threshold[shown], name="Chance", mode="lines", line=chance),
    ]
    figure = new_figure(traces, x="Factor", y="Eigenvalue", height=300, yaxis_rangemode="tozero")
    caption = "A factor counts while its eigenvalue stands above what unrelated columns give."
    return Chart("Parallel analysis", caption, figure.update_xaxes(dtick=1 + len(ranks) // 25))


def path_diagram(loadings: pd.DataFrame, correlations: pd.DataFrame, cutoff: float = 0.0) -> Chart:
    """`loadings` are standardised, items by factors, with each factor's items together."""
    loadings, omission = _strongest(loadings)
    cells = loadings.to_numpy()
    count, factors = cells.shape
    levels = (np.arange(factors) + 0.5) * count / factors - 0.5
    homes, paths = np.abs(cells).argmax(axis=1), (np.abs(cells) >= cutoff) & (cells != 0)
    traces = [
        _path(levels[factor], item, cells[item, factor], is_main=homes[item] == factor)
        for item, factor in zip(*np.nonzero(paths), strict=True)
    ]
    omission += f" Those below {cutoff:.2f} are not drawn." * (cutoff > 0)
    links = np.triu(correlations.to_numpy(), 1)
    for a, b in zip(*np.nonzero((np.abs(links) >= cutoff) & (links != 0)), strict=True):
        traces.append(_arc(levels[a], levels[b], (b - a) / (factors - 1), links[a, b]))
    items = go.Scatter(
        x=[_ITEM_X + 0.012] * count,
        y=np.arange(count),
        text=[plain(shortened(name)) for name in loadings.index],
        mode="markers+text",
        textposition="middle right",
        marker={"symbol": "square", "size": 8, "color": MUTED},
    )
    names = go.Scatter(
        x=[_FACTOR_X] * factors,
        y=levels,
        text=[plain(shortened(name)) for name in loadings],
        mode="text",
    )
    half = min(1.3, 0.42 * count / factors)
    ovals = [
        {"type": "circle", "line": {"color": MUTED, "width": 1.5}, "y0": y - half, "y1": y + half}
        | {"x0": _FACTOR_X - _FACTOR_RADIUS, "x1": _FACTOR_X + _FACTOR_RADIUS}
        for y in levels
    ]
    figure = new_figure(
        [*traces, items, names],
        height=max(280, 17 * count),
        margin={"t": 4},
        shapes=ovals,
        showlegend=False,
        hovermode=False,
        xaxis=_HIDDEN | {"range": [0, 1]},
        yaxis=_HIDDEN | {"range": [count - 0.3, -0.9]},
    )
    caption = (
        "Ovals are factors and squares are items. Lines carry standardised loadings, dashed when "
        f"negative; curves carry the factors' correlations.{omission}"
    )
    return Chart("Path diagram", caption, figure)


def means_chart(means: pd.DataFrame, margins: pd.DataFrame) -> Chart:
    """`means` is groups by factors, and the first group is the reference."""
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
        "0 shows no difference from the first group."
    )
    return Chart("Factor means", caption, figure)


def _path(level: float, item: int, loading: float, is_main: bool) -> go.Scatter:
    """An item's main loading is written at the arrow's head, and any other along its line."""
    start, along = _FACTOR_X + _FACTOR_RADIUS, np.array([0, 0.7, 1])
    color, number = ACCENT if loading > 0 else CONTRAST, short_number(loading)
    return go.Scatter(
        x=start + (_ITEM_X - 0.035 - start) * along,
        y=level + (item - level) * along,
        text=["", "", number] if is_main else ["", number, ""],
        textposition="middle right" if is_main else "top center",
        textfont={"size": 11},
        mode="lines+markers+text",
        line={"color": color, "width": 0.6 + 1.6 * min(abs(loading), 1)}
        | {"dash": "solid" if loading > 0 else "dash"},
        marker={"symbol": "arrow", "angleref": "previous", "size": [0, 0, 8], "opacity": 1},
        marker_line_width=0,
    )


def _arc(start: float, end: float, reach: float, correlation: float) -> go.Scatter:
    angles = np.linspace(0, np.pi, 25)
    return go.Scatter(
        x=_FACTOR_X - _FACTOR_RADIUS - 0.16 * reach * np.sin(angles),
        y=(start + end) / 2 + (start - end) / 2 * np.cos(angles),
        text=[short_number(correlation) if at == 12 else "" for at in range(25)],
        textposition="middle left",
        textfont={"size": 11},
        mode="lines+text",
        line={"color": MUTED, "width": 0.6 + 2 * min(abs(correlation), 1)},
    )


def _strongest(loadings: pd.DataFrame) -> tuple[pd.DataFrame, str]:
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
