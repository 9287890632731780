"""Factors and their items, as ovals, squares and arrows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dimred_core.analyses.factors.figures import strongest_items
from dimred_core.data.short_names import short_names
from dimred_core.figures.axes import shortened
from dimred_core.figures.style import ACCENT, CONTRAST, MUTED, Chart, new_figure, plain
from dimred_core.methods.factors.tables import short_number

_HIDDEN = {"visible": False, "fixedrange": True}
_RADIUS = 0.085  # of an oval, as a share of the width
_NUMBER_WIDTH, _LETTER_WIDTH = 0.04, 0.008


@dataclass(frozen=True)
class _Places:
    """Shares of the width."""

    factors: float
    items: float
    general: float


_FLAT, _SECOND_ORDER = _Places(0.3, 0.79, 0.0), _Places(0.42, 0.79, 0.09)
_BIFACTOR = _Places(0.09, 0.44, 0.91)


class _Drawing:
    """Every word is an annotation: Plotly drops the text of traces when it redraws them."""

    def __init__(self) -> None:
        self.traces: list[go.Scatter] = []
        self.words: list[dict[str, Any]] = []
        self.ovals: list[dict[str, Any]] = []

    def write(self, x: float, y: float, text: str, size: int = 11, **place: Any) -> None:
        self.words.append(
            {"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": size}, **place}
        )

    def oval(self, x: float, y: float, half_height: float, name: object) -> None:
        corners = {
            "x0": x - _RADIUS,
            "x1": x + _RADIUS,
            "y0": y - half_height,
            "y1": y + half_height,
        }
        self.ovals.append({"type": "circle", "line": {"color": MUTED, "width": 1.5}, **corners})
        self.write(x, y, plain(shortened(name, 18)), 12)

    def path(
        self, x: tuple[float, float], y: tuple[float, float], loading: float, at_head: bool
    ) -> None:
        """The loading is written beyond the arrow's head, or else along its line."""
        line = {
            "color": ACCENT if loading > 0 else CONTRAST,
            "width": 0.6 + 1.6 * min(abs(loading), 1),
            "dash": "solid" if loading > 0 else "dash",
        }
        head = {"symbol": "arrow", "angleref": "previous", "size": [0, 8], "opacity": 1}
        self.traces.append(
            go.Scatter(x=x, y=y, mode="lines+markers", line=line, marker=head, marker_line_width=0)
        )
        if at_head:
            self.write(
                x[1], y[1], short_number(loading), xanchor="left" if x[1] > x[0] else "right"
            )
        else:
            along = [start + 0.7 * (end - start) for start, end in (x, y)]
            self.write(along[0], along[1], short_number(loading), yanchor="bottom")

    def arc(self, x: float, y: tuple[float, float], reach: float, correlation: float) -> None:
        angles, middle = np.linspace(0, np.pi, 25), (y[0] + y[1]) / 2
        self.traces.append(
            go.Scatter(
                x=x - reach * np.sin(angles),
                y=middle + (y[0] - middle) * np.cos(angles),
                mode="lines",
                line={"color": MUTED, "width": 0.6 + 2 * min(abs(correlation), 1)},
            )
        )
        self.write(x - reach, middle, short_number(correlation), xanchor="right")


def path_diagram(
    loadings: pd.DataFrame,
    correlations: pd.DataFrame,
    cutoff: float = 0.0,
    *,
    higher: pd.DataFrame | None = None,
    general: str | None = None,
) -> Chart:
    """`loadings` are standardised, items by factors. `higher` are factors by second-order factors,
    and `general` names a bifactor model's general factor."""
    loadings = loadings.set_axis(short_names(loadings.index))
    shown, omission = strongest_items(loadings.drop(columns=general or []))
    if general:
        shown = shown.iloc[np.argsort(shown.abs().to_numpy().argmax(axis=1), kind="stable")]
    above = pd.DataFrame() if higher is None else higher.loc[shown.columns]
    places = _BIFACTOR if general else _FLAT if above.empty else _SECOND_ORDER
    cells, drawing, (count, factors) = shown.to_numpy(), _Drawing(), shown.shape
    levels, half = _levels(factors, count), min(1.3, 0.42 * count / factors)
    reach = places.factors + _RADIUS, places.items - _NUMBER_WIDTH
    for item, factor in _drawn(cells, cutoff):
        is_main = np.abs(cells[item]).argmax() == factor
        drawing.path(reach, (levels[factor], item), cells[item, factor], is_main)
    for level, name in zip(levels, shown, strict=True):
        drawing.oval(places.factors, level, half, name)
    for item, name in enumerate(shown.index):
        drawing.write(places.items, item, plain(shortened(name)), 12, xanchor="left", xshift=7)
    if general:
        drawing.oval(places.general, (count - 1) / 2, half, general)
        letters = 2 + max(len(shortened(name)) for name in shown.index)
        reach = places.general - _RADIUS, places.items + letters * _LETTER_WIDTH + _NUMBER_WIDTH
        for item, loading in enumerate(loadings[general][shown.index]):
            drawing.path(reach, ((count - 1) / 2, item), loading, at_head=True)
    elif above.empty:
        links = np.triu(correlations.to_numpy(), 1)
        for a, b in _drawn(links, cutoff):
            bulge = 0.16 * (b - a) / (factors - 1)
            drawing.arc(places.factors - _RADIUS, (levels[a], levels[b]), bulge, links[a, b])
    else:
        tops, reach = (
            _levels(above.shape[1], count),
            (places.general + _RADIUS, places.factors - _RADIUS),
        )
        for level, name in zip(tops, above, strict=True):
            drawing.oval(places.general, level, half, name)
        for factor, top in _drawn(above.to_numpy(), 0.0):
            drawing.path(reach, (tops[top], levels[factor]), above.to_numpy()[factor, top], False)
    curves = "; curves carry the factors' correlations" * (places is _FLAT and factors > 1)
    caption = (
        "Ovals are factors and squares are items. Lines carry standardised loadings, dashed when "
        f"negative{curves}.{omission}{f' Those below {cutoff:.2f} are not drawn.' * (cutoff > 0)}"
    )
    return Chart("Path diagram", caption, _figure(drawing, places, count))


def _figure(drawing: _Drawing, places: _Places, items: int) -> go.Figure:
    square = {"symbol": "square", "size": 8, "color": MUTED}
    squares = go.Scatter(
        x=[places.items] * items, y=np.arange(items), mode="markers", marker=square
    )
    return new_figure(
        [*drawing.traces, squares],
        height=max(280, 17 * items),
        margin={"t": 4},
        shapes=drawing.ovals,
        annotations=drawing.words,
        showlegend=False,
        hovermode=False,
        xaxis=_HIDDEN | {"range": [0, 1]},
        yaxis=_HIDDEN | {"range": [items - 0.3, -0.9]},
    )


def _levels(ovals: int, items: int) -> np.ndarray:
    return (np.arange(ovals) + 0.5) * items / ovals - 0.5


def _drawn(cells: np.ndarray, cutoff: float) -> Iterator[tuple[int, int]]:
    return zip(*np.nonzero((np.abs(cells) >= cutoff) & (cells != 0)), strict=True)
