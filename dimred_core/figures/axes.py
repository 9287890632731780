"""Axes that carry users' names in place of numbers."""

from collections.abc import Collection
from typing import Any

import plotly.graph_objects as go

from dimred_core.data.short_names import short_names
from dimred_core.figures.style import new_figure, plain

MOST_LETTERS = 22


def shortened(name: object, most: int = MOST_LETTERS) -> str:
    """Cut in the middle, since the columns of one family often differ only at the end."""
    text, tail = " ".join(str(name).split()), 2 * most // 5
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def named_axis(
    names: Collection[Any], most: int = MOST_LETTERS, *, downwards: bool = False
) -> dict[str, Any]:
    """Names at 0, 1, ..., so that those which repeat or look like numbers keep their own lines."""
    texts = [plain(shortened(name, most)) for name in short_names(names)]
    axis = {"tickvals": list(range(len(names))), "ticktext": texts, "showgrid": False}
    return axis | ({"autorange": "reversed"} if downwards else {})


def line_for_each(names: Collection[Any], traces: list[Any], x: str) -> go.Figure:
    """A figure with a line for each name, the first at the top. Traces use y = 0, 1, ..."""
    lines = named_axis(names, 40) | {"range": [len(names) - 0.4, -0.6]}
    return new_figure(traces, x=x, height=110 + 24 * len(names), xaxis_zeroline=True, yaxis=lines)
