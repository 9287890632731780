"""Whether a table is a square, or a triangle, with the same items along both sides."""

import operator
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from dimred_core.data.reading.roles import ROW_NAMES
from dimred_core.data.reading.source import RawColumn
from dimred_core.data.reading.text_columns import Typed
from dimred_core.errors import DimredError

Square = tuple[list[str], np.ndarray, str]
"""The items, their values with gaps as NaN, and the header of the column that names them."""


def find_square(typed: list[Typed], index: pd.Index | None, insisted: bool) -> Square | None:
    if named := _named_square(typed, index):
        return named
    bare = _bare_square(typed, index)
    return bare if bare and (insisted or _is_plainly_a_matrix(bare[1])) else None


def clear_crossed_diagonal(raw: Sequence[RawColumn]) -> None:
    """An x where each item meets itself would make its column text."""
    items = raw[1:]
    if len(items) == len(raw[0].cells) > 2 and all(
        not isinstance(item.cells, np.ndarray) and item.cells[at].as_py() in ("x", "X")
        for at, item in enumerate(items)
    ):
        for at, item in enumerate(items):
            item.cells = pc.if_else(np.arange(len(items)) == at, "", item.cells)


def _cells(item: Typed) -> list[Any]:
    return item.values.to_pylist() if item.column.kind == "text" else item.values.tolist()


def _key(name: object) -> str:
    """R turns "Town A" into Town.A and 12 into X12 in a header."""
    text = f"{name:g}" if isinstance(name, float) else str(name)
    return re.sub(r"^x(?=\d)|[\W_]", "", text.casefold())


def _named_square(typed: list[Typed], index: pd.Index | None) -> Square | None:
    rows = len(typed[0].values)
    if rows < 2 or abs(len(typed) - rows) > 3:
        return None
    candidates = [(_cells(item), item) for item in typed if item.column.kind == "text"]
    candidates = candidates or [(_cells(typed[0]), typed[0])]
    for row_names, label in [*candidates, *([(index.tolist(), None)] if index is not None else [])]:
        numbers = [
            x for x in typed if x is not label and (x.column.kind == "number" or x.column.doubt)
        ]
        down, across = [_key(x) for x in row_names], [_key(x.column.name) for x in numbers]
        if (
            len(down) == len(across)
            and sum(map(operator.eq, down, across)) > rows / 2
            and set(down) != set(across)
        ):
            across = down  # a name is misspelt or cut short on one side
        # A triangle with no diagonal lacks one name along each side.
        order = list(dict.fromkeys(across + down if down[0] in across else down + across))
        distinct = len(set(down)) == rows and len(set(across)) == len(across)
        if not distinct or len(set(down) & set(across)) < max(2, len(order) - 2):
            continue
        if len(order) > min(rows, len(across)) + 1:
            continue
        if doubt := next((x.column.doubt for x in numbers if x.column.doubt), None):
            raise DimredError(doubt)
        place = {key: at for at, key in enumerate(order)}
        values = np.full((len(order), len(order)), np.nan)
        spots = np.ix_([place[key] for key in down], [place[key] for key in across])
        values[spots] = np.column_stack([x.values for x in numbers])
        numbered = all(key.isdecimal() for key in down)
        if (numbered or set(down) != set(across)) and not is_symmetric(values):
            continue
        spelled = dict(zip(across, (x.column.name for x in numbers), strict=True))
        spelled |= {} if numbered else dict(zip(down, map(str, row_names), strict=True))
        names = [spelled.get(key, key) for key in order]
        return names, values, label.column.name if label else ROW_NAMES
    return None


def _bare_square(typed: list[Typed], index: pd.Index | None) -> Square | None:
    numbers = [item for item in typed if item.column.kind == "number"]
    if len(numbers) != len(typed[0].values):
        return None
    names, label = [item.column.name for item in numbers], ROW_NAMES
    if typed[0].column.kind == "text" and len(set(_cells(typed[0])) - {None}) == len(names):
        names, label = _cells(typed[0]), typed[0].column.name
    elif index is not None and index.is_unique and index.dtype == "str":
        names = index.tolist()
    return names, np.column_stack([item.values for item in numbers]), label


def _is_plainly_a_matrix(values: np.ndarray) -> bool:
    """No table of measurements is symmetric around a diagonal of zeros or ones."""
    even = len(values) > 3 and any((np.diag(values) == level).all() for level in (0, 1))
    mirrored = is_symmetric(values) or not (np.tril(values, -1).any() and np.triu(values, 1).any())
    return even and mirrored and len(np.unique(values[~np.isnan(values)])) > 3


def is_symmetric(values: np.ndarray) -> bool:
    return not (np.abs(values - values.T) > 1e-6 * np.fmax.reduce(np.abs(values), None)).any()
