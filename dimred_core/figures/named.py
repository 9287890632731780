"""Bars and shaded grids, with a name for each line."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.figures.axes import named_axis
from dimred_core.figures.style import new_figure, plain

MOST_BARS = 12
MOST_LINES = 25
NAME_LETTERS = 28
# Opaque and light, so that the dark figures in a cell can be read under either theme.
PALE = "#EEF2F6"
SHARES = ((0.0, PALE), (0.25, "#BCD9F0"), (1.0, "#7DB8E3"))
SIGNED = ((0.0, "#F2A268"), (0.5, PALE), (1.0, "#7DB8E3"))


def named_bars(values: pd.Series, x: str, number: str) -> go.Figure:
    bars = go.Bar(
        x=values.to_numpy(),
        y=np.arange(len(values)),
        orientation="h",
        text=[plain(name) for name in values.index],
        textposition="none",
        hovertemplate=f"%{{text}}: {number}<extra></extra>",
    )
    figure = new_figure([bars], x=x, height=340)
    return figure.update_yaxes(named_axis(values.index, NAME_LETTERS, downwards=True))


def shaded_grid(table: pd.DataFrame, number: str, **colors: object) -> go.Figure:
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
    figure = new_figure([cells], height=grid_height(table))
    figure.update_xaxes(named_axis(table.columns, NAME_LETTERS), side="top")
    return figure.update_yaxes(named_axis(table.index, NAME_LETTERS, downwards=True))


def grid_height(table: pd.DataFrame) -> int:
    return 90 + 28 * len(table)
