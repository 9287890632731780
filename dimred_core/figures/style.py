"""The one look of every chart. Backgrounds and text colours are left to the host's theme."""

import html
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import plotly.graph_objects as go

if TYPE_CHECKING:
    from dimred_core.figures.coloring import Coloring

# Okabe and Ito's colour-blind safe hues, then Tol's. Each of the last twenty is the furthest, in
# Oklab, from all before it. All are visible on light and on dark. With the symbols, whose number
# shares no factor with theirs, 210 categories look different.
PALETTE = (
    "#2A7FC1", "#E69F00", "#009E73", "#D55E00", "#CC79A7",
    "#56B4E9", "#999933", "#AA4499", "#44AA99", "#8E7CC3",
    "#38E050", "#E8B0F8", "#98D0B0", "#6858F8", "#C860F8",
    "#E00858", "#787038", "#F8A098", "#108000", "#00B000",
    "#B8C828", "#E840B0", "#A06870", "#F878E0", "#B098F8",
    "#F86068", "#C89070", "#A040D8", "#68C068", "#5890F8",
)  # fmt: skip
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down")
ACCENT, CONTRAST, MUTED = PALETTE[0], PALETTE[3], "#8A94A0"
# Like Viridis, without the near black and the pale yellow that vanish on one theme or the other.
SEQUENTIAL = ("#6A4FC2", "#3578C4", "#1B9E9E", "#5DB85A", "#E0BE1B")
DIVERGING = ((0.0, CONTRAST), (0.5, "rgba(138,148,160,0.08)"), (1.0, ACCENT))
THEME_SCRIPT = Path(__file__).with_name("theme.js").read_text(encoding="utf-8")


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with the words that go around it, on a page or in a report.

    A trace whose points are rows has its `meta` set to "rows", so that it can be made anonymous.
    """

    title: str
    caption: str  # how to read it
    figure: go.Figure
    # The columns whose values it prints, in a key or on an axis. None if that is not known.
    quotes: tuple[str, ...] | None = ()
    # Of its rows, so that a lasso can skip those that are hidden.
    coloring: "Coloring | None" = None

    @cached_property
    def json(self) -> str:
        """Of the figure, which may not be changed afterwards."""
        return self.figure.to_json()

    def standing_alone(self) -> go.Figure:
        """The figure with its title, where no page gives it one."""
        top = (self.figure.layout.margin.t or 0) + 40
        title = {"text": plain(self.title), "y": 1, "yanchor": "top", "pad": {"t": 12}}
        return self.figure.update_layout(title=title, margin_t=top)

    def at_height(self, pixels: int) -> Self:
        self.figure.layout.height = pixels
        return self


def plain(text: object) -> str:
    """Users' text as Plotly shows it literally: no tags, hover fields or TeX."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def category_marker(position: int) -> dict[str, str]:
    return {"color": PALETTE[position % len(PALETTE)], "symbol": SYMBOLS[position % len(SYMBOLS)]}


def new_figure(
    traces: Any = (), *, x: str = "", y: str = "", height: int = 380, **layout: Any
) -> go.Figure:
    """A figure in the house style. Axis titles are escaped here; other text needs `plain`."""
    house = {
        "template": {},
        "height": height,
        "colorway": PALETTE,
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"title": {"text": plain(x)}, "automargin": True, "zeroline": False},
        "yaxis": {"title": {"text": plain(y)}, "automargin": True, "zeroline": False},
    }
    return go.Figure(list(traces), layout=_merged(house, layout))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """As Plotly's `update_layout`, which takes several times as long as making the figure."""
    return base | {
        key: _merged(base[key], x) if isinstance(x, dict) and isinstance(base.get(key), dict) else x
        for key, x in changes.items()
    }
