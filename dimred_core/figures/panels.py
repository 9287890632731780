"""Several plots in one figure, each with its own axes and heading."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from dimred_core.figures.label_layout import text_width
from dimred_core.figures.style import plain

_NARROWEST_PANEL, _NARROWEST_IN_PAIRS = 200, 150  # pixels; many panels go in pairs on a phone
_HEADING_LETTERS, _HEADING_FONT, _HEADING_LINE = 22, 13, 18
_GAP_ACROSS = 0.012  # of the figure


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


def panel_heading(
    position: int, text: str, *, bold: bool = True, wrap: bool = False
) -> dict[str, Any]:
    own = on_panel(position)
    place = {"xref": f"{own['xaxis']} domain", "yref": f"{own['yaxis']} domain", "x": 0.5, "y": 1}
    words = "<br>".join(map(plain, _lines(text) if wrap else [text]))
    words = f"<b>{words}</b>" if bold else words
    return {"text": words, "yanchor": "bottom", "showarrow": False, **place}


def heading_room(titles: Sequence[str]) -> int:
    """The pixels that wrapped headings need above a panel."""
    return 10 + _HEADING_LINE * max(len(_lines(title)) for title in titles)


def panel_arrangements(titles: Sequence[str], across: int, height: int) -> list[dict[str, Any]]:
    """Grids of panels, from `across` in a line down to one, each with the width that it needs.

    `cells` has each panel's extent across and up. A host picks the first that fits (theme.js).
    """
    longest = max((text_width(line) for title in titles for line in _lines(title)), default=0)
    arrangements = []
    for columns in range(across, 0, -1):
        lines = -(-len(titles) // columns)
        if columns < across and (columns - 1) * lines >= len(titles):
            continue  # Fewer columns fill as many lines more evenly.
        least = _NARROWEST_IN_PAIRS if columns == 2 < across else _NARROWEST_PANEL
        narrowest = max(least, longest * _HEADING_FONT * 0.95)
        # Wrapped panels are narrow, and need no more height than they have width.
        tall = height if columns == across else min(height, 330 if columns == 1 else 250)
        gap = heading_room(titles) / (tall * lines)
        cells = [_cell(at, columns, lines, gap) for at in range(len(titles))]
        arrangements.append({"width": columns * narrowest, "height": tall * lines, "cells": cells})
    return arrangements


def _lines(title: str) -> list[str]:
    return textwrap.wrap(title, _HEADING_LETTERS, max_lines=3, placeholder="…")


def _cell(at: int, across: int, lines: int, gap_up: float) -> list[list[float]]:
    line, column = divmod(at, across)
    width, tall = (1 + _GAP_ACROSS) / across, (1 + gap_up) / lines
    x = [column * width, (column + 1) * width - _GAP_ACROSS]
    y = [1 - (line + 1) * tall + gap_up, 1 - line * tall]
    return np.clip([x, y], 0, 1).tolist()
