"""Plotly through our own component.

Streamlit's rebuilds the plot at every change and sends back every selected point. This one redraws
in place, so a map can be seen to settle and keeps its zoom, and it sends only the lasso's outline.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from dimred_core.figures.style import THEME_SCRIPT, Chart
from pages._ui import server, state

LassoHandler = Callable[[int, np.ndarray | None, np.ndarray], None]
"""Takes the panel's position, the outline in its coordinates (None if cleared), and hidden rows."""

_SCRIPT = THEME_SCRIPT + "".join(
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("gestures.js", "plot.js")
)


@dataclass(frozen=True, eq=False)
class Tap:
    """A click on a group's name, or else on a spot of the first panel."""

    group: int  # or 0
    spot: np.ndarray
    reach: float  # how far from it a point may be meant
    hidden: np.ndarray  # positions of rows


TapHandler = Callable[[Tap], None]


def _mount(key: str | None, data: dict[str, Any], **callbacks: Any) -> None:
    component = st.components.v2.component("dimred_plot", js=_SCRIPT, isolate_styles=False)
    common = {"library": server.plotly_address(), "project": state.project_id()}
    component(key=key, data=data | common, **callbacks)


def preload() -> None:
    """Fetch the library while the user is still choosing a file."""
    _mount("preload", {})


def draw(
    chart: Chart,
    key: str,
    *,
    pinned: bool | None,
    on_pin: Callable[[], None],
    on_lasso: LassoHandler | None,
    on_tap: TapHandler | None,
    fills: bool,
    key_beside: bool,
) -> None:
    widget = "plot-" + key.replace("__", "_")

    def hidden_in(event: dict[str, Any]) -> np.ndarray:
        names = event.get("hidden", ())
        return chart.coloring.rows_named(names) if chart.coloring else np.empty(0, int)

    def lassoed() -> None:
        if on_lasso and (event := st.session_state[widget].get("lasso")):
            outline = np.array(event["outline"], float).reshape(-1, 2)
            on_lasso(int(event["panel"]), outline if len(outline) > 2 else None, hidden_in(event))

    def tapped() -> None:
        if on_tap and (event := st.session_state[widget].get("tap")):
            spot = np.array(event.get("spot", ()), float)
            on_tap(Tap(event.get("group", 0), spot, event.get("reach", 0), hidden_in(event)))

    data = _describe(chart, key, fills) | {"pinned": pinned, "keyBeside": key_beside}
    data |= {"lasso": on_lasso is not None, "taps": on_tap is not None}
    _mount(widget, data, on_lasso_change=lassoed, on_tap_change=tapped, on_pin_change=on_pin)


def frame(chart: Chart, key: str, *, fills: bool = False) -> None:
    """A passing picture of work in progress, in the plot that `key` will use for the result."""
    data = _describe(chart, key, fills)
    _mount(None, data | {"passing": uuid4().hex, "keyBeside": True})


def _describe(chart: Chart, key: str, fills: bool) -> dict[str, Any]:
    size = {"height": chart.figure.layout.height or 380, "fills": fills}
    words = {"title": chart.title, "caption": chart.caption}
    return {"slot": key.partition(":")[0], "figure": chart.json, **size, **words}
