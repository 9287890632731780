"""Several plots in one figure, each with its own axes and heading."""

from collections.abc import Sequence
from typing import Any

from dimred_core.figures.style import plain


def on_panel(position: int) -> dict[str, str]:
    """The keys that put a trace on a panel."""
    suffix = str(position + 1) if position else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def panel_axes(
    position: int,
    x: dict[str, Any],
    y: dict[str, Any],
    across: Sequence[float],
    up: Sequence[float] = (0, 1),
) -> dict[str, Any]:
    """A panel's part of the layout. `across` and `up` are its extent, in shares of the figure."""
    own, suffix = on_panel(position), str(position + 1) if position else ""
    common = {"automargin": True, "zeroline": False}
    return {
        f"xaxis{suffix}": common | {"domain": across, "anchor": own["yaxis"]} | x,
        f"yaxis{suffix}": common | {"domain": up, "anchor": own["xaxis"]} | y,
    }


def panel_heading(position: int, text: str, *, bold: bool = True) -> dict[str, Any]:
    own = on_panel(position)
    place = {"xref": f"{own['xaxis']} domain", "yref": f"{own['yaxis']} domain", "x": 0.5, "y": 1}
    words = f"<b>{plain(text)}</b>" if bold else plain(text)
    return {"text": words, "yanchor": "bottom", "showarrow": False, **place}
