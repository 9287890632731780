"""Tables with a line for each measurement, made wide."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from dimred_core.data.names import Names
from dimred_core.data.reading import limits
from dimred_core.data.reading.naming import name_words
from dimred_core.data.reading.objects import cell_text
from dimred_core.data.reading.source import Cells, RawColumn
from dimred_core.data.reading.text_columns import Typed
from dimred_core.data.reasons import Reason
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing, warning

_NAMES = {"question", "item", "variable", "measure", "measurement", "metric", "indicator", "key",
          "parameter", "analyte", "attribute", "feature", "gene", "test", "trait"}  # fmt: skip
_VALUES = {"value", "val", "answer", "response", "score", "result", "rating", "reading", "count",
           "amount", "concentration", "expression", "wert"}  # fmt: skip
_FEWEST_NAMES = 3
_MOST_LONG_COLUMNS = 12


class Long(NamedTuple):
    """Positions of the columns that tell a line's row, its column and its cell."""

    ids: tuple[int, ...]
    name: int
    value: int

    def spelled(self, typed: Sequence[Typed]) -> str:
        return ",".join(typed[at].column.name for at in (*self.ids, self.name, self.value))


def named_long(entries: Sequence[str], typed: Sequence[Typed]) -> Long:
    headers = [item.column.name for item in typed]
    if len(chosen := [headers.index(x) for x in Names(headers).many(entries)]) < 3:
        raise DimredError("Name three different columns for long, as ID,NAME,VALUE.")
    return Long(tuple(chosen[:-2]), *chosen[-2:])


def find_tally(typed: Sequence[Typed]) -> Long | None:
    """Two categories and how often each pair occurs: a cross-table, with a line for each cell."""
    columns = [item.column for item in typed]
    counts = [at for at, x in enumerate(columns) if x.why is Reason.WEIGHT]
    labels = [at for at, x in enumerate(columns) if x.role is Role.LABEL]
    if (len(counts), len(labels)) != (1, 2) or any(x.role is Role.INPUT for x in columns):
        return None
    if any(typed[at].series.isna().any() for at in labels):
        return None
    if _combined([_codes(typed[at]) for at in labels]).max() + 1 < len(typed[0].values):
        return None  # A pair that comes twice is of two cases, each with a weight.
    row, column = sorted(labels, key=lambda at: -typed[at].series.nunique())
    return Long((row,), column, counts[0])


def find_long(typed: Sequence[Typed]) -> tuple[Long, bool] | None:
    """The layout, if each line seems to be one measurement, and whether that is beyond doubt."""
    if not 3 <= len(typed) <= _MOST_LONG_COLUMNS:
        return None
    words = [set(name_words(item.column.name)) for item in typed]
    amounts = [at for at, item in enumerate(typed) if item.column.role is Role.INPUT]
    names = [
        at for at, x in enumerate(words) if x & _NAMES and x <= _NAMES | {"name", "id", "code"}
    ]
    values = [at for at, x in enumerate(words) if x and x <= _VALUES]
    if not (is_named := bool(names) and len(values) == 1):
        if len(amounts) != 1:
            return None
        values = amounts
        names = [at for at, item in enumerate(typed) if item.column.role is Role.LABEL]
    codes = {at: _codes(item) for at, item in enumerate(typed) if at != values[0]}
    rows = len(typed[0].values)
    keys = [at for at in codes if 1 < codes[at].max() + 1 <= rows / 2]
    keys.sort(key=lambda at: at in amounts)
    names = [at for at in names if at in keys and codes[at].max() + 1 >= _FEWEST_NAMES]
    for name in sorted(names, key=lambda at: codes[at].max()):
        rest = [at for at in keys if at != name][:5]
        for ids in (*combinations(rest, 1), *combinations(rest, 2)):
            row = _combined([codes[at] for at in ids])
            is_filled = (row.max() + 1) * (codes[name].max() + 1) <= 2 * rows
            if row.max() > 1 and is_filled and _combined([row, codes[name]]).max() + 1 == rows:
                lost = [
                    x for x in amounts if x not in (name, *values) and not _follows(codes[x], row)
                ]
                return Long(ids, name, values[0]), is_named and len(lost) <= 1
    return None


def long_hint(long: Long, typed: Sequence[Typed]) -> Note:
    text = (
        f"Each line looks like one measurement. For a column for each "
        f"{typed[long.name].column.name}, set long (--long {long.spelled(typed)})."
    )
    return warning("looks-long", text)


def widened(cells: Cells, typed: Sequence[Typed], long: Long, name: str) -> Cells:
    """Other columns are kept if they are the same on all of a row's lines."""
    for at in (*long.ids, long.name):
        if gaps := int(typed[at].series.isna().sum()):
            raise DimredError(
                f"{typed[at].column.name} is empty in {counted(gaps, 'line')}, which then have "
                "no place in a wide table. Fill them in, or delete them."
            )
    row, column = _combined([_codes(typed[at]) for at in long.ids]), _codes(typed[long.name])
    limits.check_shape(name, row.max() + 1, column.max() + 1)
    lines = np.full((column.max() + 1, row.max() + 1), -1)
    lines[column, row] = np.arange(len(row))
    if len(repeated := np.flatnonzero(lines[column, row] != np.arange(len(row)))):
        keys = (typed[at] for at in (*long.ids, long.name))
        which = listing(f"{x.column.name} {cell_text(x.series.iloc[repeated[0]])}" for x in keys)
        raise DimredError(
            f"Several lines have {which}, and a wide table has one cell for them. Name the column "
            "that tells them apart too, as ID,ID,NAME,VALUE, or keep one of them."
        )
    others = [at for at in range(len(typed)) if at not in (long.name, long.value)]
    kept = [at for at in others if _follows(_codes(typed[at]), row)]
    first_lines = np.unique(row, return_index=True)[1]
    columns = [
        replace(cells.columns[at], cells=cells.columns[at].cells.take(first_lines)) for at in kept
    ]
    for key in (x for x, at in zip(columns, kept, strict=True) if at in long.ids):
        key.role, key.reason = (
            (Role.LABEL, None) if long.ids[1:] else (Role.IDENTIFIER, Reason.LONG_KEY)
        )
    value = cells.columns[long.value]
    for header, taken in zip(_headers(typed[long.name]), lines, strict=True):
        columns.append(RawColumn(header, _taken(value.cells, taken), words=value.words))
    text = (
        f"Made wide by {long.spelled(typed)}: {counted(len(row), 'line')} became "
        f"{counted(len(first_lines), 'row')} of {counted(len(lines), 'column')}."
    )
    if lost := [typed[at].column.name for at in others if at not in kept]:
        text += f" Left out, since a row has several values of it: {listing(lost)}."
    notes = [*cells.notes, info("made-wide", f"{text} To keep the lines, set long to none.")]
    return replace(cells, columns=columns, notes=notes, index=None, has_header=True)


def _headers(names: Typed) -> list[str]:
    levels, column = names.series.unique(), names.column
    if column.kind == "text":
        return list(levels)
    return [column.word_by_number.get(x, f"{column.name}_{cell_text(x)}") for x in levels]


def _taken(cells: Any, lines: np.ndarray) -> Any:
    """A line of -1 gives a gap."""
    if isinstance(cells, np.ndarray):
        return pd.api.extensions.take(cells, lines, allow_fill=True)
    return cells.take(pa.array(lines, mask=lines < 0))


def _codes(item: Typed) -> np.ndarray:
    """Each cell's place among the column's values, in the order in which they first come."""
    return pd.factorize(item.series, use_na_sentinel=False)[0]


def _combined(codes: Sequence[np.ndarray]) -> np.ndarray:
    return reduce(lambda a, b: pd.factorize(a * (b.max() + 1) + b)[0], codes)


def _follows(codes: np.ndarray, row: np.ndarray) -> bool:
    return bool(_combined([row, codes]).max() == row.max())
