"""Plotly through our own component.

Streamlit's rebuilds the plot at every change and sends back every selected point. This one redraws
in place, so a map can be seen to settle and keeps its zoom, and it sends only the lasso's outline.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from dimred_core.figures.style import THEME_SCRIPT, Chart
from pages._ui import server, state

LassoHandler = Callable[[int, np.ndarray | None], None]
"""Takes the panel's position and the outline in its coordinates, or None when cleared."""

_SCRIPT = THEME_SCRIPT + Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def _mount(key: str | None, data: dict[str, Any], **callbacks: Any) -> None:
    component = st.components.v2.component("dimred_plot", js=_SCRIPT, isolate_styles=False)
    common = {"library": server.plotly_address(), "project": state.project_id()}
    component(key=key, data=data | common, **callbacks)


def preload() -> None:
    """Fetch the library while the user is still choosing a file."""
    _mount("preload", {})


def draw(
    chart: Chart,
    figure: str,
    key: str,
    *,
    pinned: bool | None,
    on_pin: Callable[[], None],
    on_lasso: LassoHandler | None,
) -> None:
    widget = "plot-" + key.replace("__", "_")

    def lassoed() -> None:
        event = st.session_state[widget].get("lasso")
        if on_lasso and event:
            outline = np.array(event["outline"], float).reshape(-1, 2)
            on_lasso(int(event["panel"]), outline if len(outline) > 2 else None)

    data = _describe(chart, figure, key) | {"pinned": pinned, "lasso": on_lasso is not None}
    _mount(widget, data, on_lasso_change=lassoed, on_pin_change=on_pin)


def frame(chart: Chart, key: str) -> None:
    """A passing picture of work in progress, in the plot that `key` will use for the result."""
    _mount(None, _describe(chart, chart.figure.to_json(), key) | {"passing": uuid4().hex})


def _describe(chart: Chart, figure: str, key: str) -> dict[str, Any]:
    height = chart.figure.layout.height or 380
    words = {"title": chart.title, "caption": chart.caption}
    return {"slot": key.partition(":")[0], "figure": figure, "height": height, **words}
