"""What pointing at a row says of it."""

import re
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.table import Role
from dimred_core.data.text.columns import readable_column
from dimred_core.figures.axes import shortened
from dimred_core.figures.style import plain

_MOST_ROWS_DESCRIBED = 20_000  # over all panels
_MOST_COLUMNS, _LONGEST_CELL = 4, 60
# Every text travels with the figure, so very many long ones are cut shorter.
_LETTERS_IN_ALL = 3_000_000
_LONGEST_TEXTS = (1_200, 600, 300, 150)
_LINE = re.compile(r"(.{1,60})(?: |$)|(.{60})")


def row_details(
    prepared: Prepared | None, parts: list[np.ndarray], panels: int
) -> list[dict[str, Any]]:
    """The keys of a trace, for each of the parts into which a panel's rows are divided."""
    if prepared is None:
        return [{"meta": "rows", "hoverinfo": "none"} for _ in parts]
    numbered = [{"meta": "rows", "customdata": prepared.rows[x].astype(np.int32)} for x in parts]
    rows = np.sort(np.concatenate([np.empty(0, int), *parts]))
    texts = _texts(prepared, rows, panels) if len(rows) * panels <= _MOST_ROWS_DESCRIBED else None
    if texts is None:
        return [one | {"hovertemplate": "Row %{customdata}<extra></extra>"} for one in numbered]
    template = "Row %{customdata}%{hovertext}<extra></extra>"
    return [
        one | {"hovertext": texts[np.searchsorted(rows, part)], "hovertemplate": template}
        for one, part in zip(numbered, parts, strict=True)
    ]


def naming_columns(prepared: Prepared) -> list[str]:
    """The few columns that best say which row is which, other than its text."""
    names = prepared.named(Role.IDENTIFIER) + prepared.named(Role.LABEL, Role.DATE)
    text = readable_column(prepared)
    return [name for name in names if name != text][:_MOST_COLUMNS]


@stage
def _texts(prepared: Prepared, rows: np.ndarray, panels: int) -> np.ndarray | None:
    lines = []
    if name := readable_column(prepared):
        cells = prepared.frame[name].iloc[rows].astype("str").fillna("")
        lengths, room = cells.str.len(), _LETTERS_IN_ALL // panels
        fitting = (n for n in _LONGEST_TEXTS if lengths.clip(upper=n).sum() <= room)
        most = next(fitting, _LONGEST_TEXTS[-1])
        lines.append(np.array([_wrapped(cell, most) for cell in cells], object))
    for name in naming_columns(prepared):
        codes, distinct = pd.factorize(prepared.frame[name].iloc[rows].astype("str"))
        prefix = f"<br>{plain(shortened(name, 40))}: "
        worded = [prefix + plain(shortened(cell, _LONGEST_CELL)) for cell in distinct]
        lines.append(np.array([*worded, ""], object)[codes])
    return np.sum(lines, axis=0) if lines else None


def _wrapped(text: str, most: int) -> str:
    text = " ".join(text.split())
    text = text if len(text) <= most else f"{text[: most - 1]}…"
    return "".join(f"<br>{plain(words or unbroken)}" for words, unbroken in _LINE.findall(text))
