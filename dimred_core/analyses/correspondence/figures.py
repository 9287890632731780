"""The map of rows and columns, and the inertia of each axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.analyses.correspondence.solution import Points, Solution, chance_line
from dimred_core.data.sampling import sample_rows
from dimred_core.figures.axes import shortened
from dimred_core.figures.named import SIGNED, shaded_grid
from dimred_core.figures.perceptual_map import add_names
from dimred_core.figures.style import ACCENT, CONTRAST, MUTED, Chart, new_figure, plain
from dimred_core.methods.ca import CaModel
from dimred_core.methods.parallel_analysis import ParallelAnalysis
from dimred_core.methods.result import as_drawn

_MOST_NAMED_BY_WEIGHT, _MOST_COLUMNS, _MOST_ROWS = 16, 500, 5_000
_LONGEST_NAME = 28
_FEWEST_BARS = 12
_MARGINS = (64, 80)  # pixels that the axes and the key take
_FULL_SHADE = 8  # a residual


def joint_map(
    solution: Solution,
    axes: Sequence[int],
    titles: Sequence[str],
    caption: str,
    size: tuple[int, int],
) -> Chart:
    """Rows and columns in principal coordinates. Names stay apart in a plot of `size` pixels."""
    model, rows, columns = solution.model, solution.rows, solution.columns
    weight = columns.contributions[:, axes] @ model.inertias[list(axes)]
    leading = np.argsort(-weight, kind="stable")[:_MOST_COLUMNS]
    row_places = as_drawn(rows.coordinates[:, axes])
    column_places = as_drawn(columns.coordinates[:, axes])[leading]
    noun = "Levels" if model.variables else "Columns"
    named = leading if rows.names else leading[:_MOST_NAMED_BY_WEIGHT]
    shown = _dots(columns, leading, axes, noun, CONTRAST, "triangle-up")
    shown["marker"]["opacity"] = [1] * len(named) + [0.3] * (len(leading) - len(named))
    of_rows = {} if solution.rows_are_kinds else {"meta": "rows"}
    if rows.names:
        dots = _dots(rows, np.arange(len(row_places)), axes, "Rows", ACCENT, "circle") | of_rows
    else:
        dots = _cloud(row_places[sample_rows(len(row_places), _MOST_ROWS, 0)])
    shares = model.variance_shares()
    x, y = [*(f"{titles[at]} ({shares[at]:.0%})" for at in axes), ""][:2]
    figure = new_figure([dots, shown], x=x, y=y, height=size[1], hovermode="closest")
    figure.update_xaxes(zeroline=True, showgrid=False)
    figure.update_yaxes(zeroline=True, showgrid=False, scaleanchor="x", showticklabels=bool(y))

    names = [*(columns.names[at] for at in named), *rows.names]
    places = np.vstack([column_places[: len(named)], row_places[: len(rows.names)]])
    looks = [
        (range(len(named)), {"textfont_color": CONTRAST}),
        (range(len(named), len(names)), of_rows),
    ]
    labels = [shortened(name, _LONGEST_NAME) for name in names]
    bulk = np.quantile(row_places, [0.005, 0.995], axis=0)
    if add_names(figure, places, labels, np.subtract(size, _MARGINS), looks, bulk):
        caption += " Point at a mark to see a name that did not fit."
    if len(named) < len(columns.names):
        caption += f" The {len(named)} {noun.lower()} that weigh most are named."
    title = "Map of the categories" if model.variables else "Map of rows and columns"
    return Chart(title, caption, figure)


def inertia_chart(model: CaModel, chance: ParallelAnalysis | None, count: int | None) -> Chart:
    shares = model.variance_shares()[: max(_FEWEST_BARS, (count or 0) + 3)]
    numbers = np.arange(1, len(shares) + 1)
    bars = go.Bar(
        x=numbers,
        y=shares,
        marker={"color": [ACCENT if at < (count or 0) else MUTED for at in range(len(shares))]},
        customdata=model.inertias[: len(shares)],
        hovertemplate="Axis %{x}: %{y:.1%}<br>Inertia %{customdata:.4g}<extra></extra>",
        showlegend=False,
    )
    figure = new_figure([bars], x="Axis", y="Share of inertia", height=350, bargap=0.25)
    caption = "Inertia is how far the rows' shares differ, in all."
    if chance is not None:
        line = chance_line(model, chance)[: len(shares)] / model.inertias.sum()
        figure.add_scatter(
            x=numbers,
            y=line,
            name="Chance",
            mode="lines+markers" if len(line) == 1 else "lines",
            line={"color": CONTRAST, "dash": "dash", "width": 2},
            hovertemplate="%{y:.1%}",
            showlegend=True,
        )
        caption += " Blue axes beat chance."
    figure.update_xaxes(showgrid=False, dtick=1 + len(shares) // 16)
    figure.update_yaxes(tickformat=".1~%", rangemode="tozero")
    return Chart("Inertia of each axis", caption, figure)


def residual_chart(residuals: pd.DataFrame, quotes: tuple[str, ...]) -> Chart:
    figure = shaded_grid(
        residuals, "%{z:.1f}", colorscale=SIGNED, zmin=-_FULL_SHADE, zmax=_FULL_SHADE
    )
    caption = (
        "Pearson residuals. Blue cells have more than unrelated rows and columns would give, and "
        "orange ones fewer. Chance seldom gives more than 2."
    )
    return Chart("Which cells stand out", caption, figure, quotes)


def _dots(
    points: Points, drawn: np.ndarray, axes: Sequence[int], name: str, color: str, symbol: str
) -> dict[str, Any]:
    x, y = as_drawn(points.coordinates[:, axes])[drawn].T
    seen = points.cos2[:, axes].sum(axis=1)
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": name,
        "marker": {"color": color, "symbol": symbol, "size": 10 if len(drawn) < 60 else 7},
        "hovertext": [f"{plain(points.names[at])}<br>{seen[at]:.0%} of it shows" for at in drawn],
        "hovertemplate": "%{hovertext}<extra></extra>",
    }


def _cloud(places: np.ndarray) -> dict[str, Any]:
    """Not WebGL, which would cover the names."""
    return {
        "type": "scatter",
        "mode": "markers",
        "meta": "rows",
        "x": places[:, 0].astype(np.float32),
        "y": places[:, 1].astype(np.float32),
        "name": "Rows",
        "marker": {"color": ACCENT, "size": 4, "opacity": 0.2},
        "hoverinfo": "skip",
    }
