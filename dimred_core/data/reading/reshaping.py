"""Tables whose lines are not the things to be placed: turned on their side, or made wide."""

import re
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
from dimred_core.data.reading.header import is_value
from dimred_core.data.reading.naming import name_words
from dimred_core.data.reading.numbers import is_missing
from dimred_core.data.reading.objects import cell_text, text_cells
from dimred_core.data.reading.source import Cells, RawColumn
from dimred_core.data.reading.text_columns import Typed, probe
from dimred_core.data.table import Role
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, listing, warning

_FEATURES = {"gene", "genes", "geneid", "ensembl", "probe", "probeset", "transcript", "protein",
             "peptide", "metabolite", "otu", "asv", "taxon", "mirna", "snp", "feature", "variable",
             "analyte", "wavelength", "wavenumber"}  # fmt: skip
_SAMPLE = re.compile(
    r"(?i)(sample|patient|subject|donor|mouse|participant|respondent|ctrl|control|treated|tumou?r"
    r"|wt|ko|gsm|[sed]rr|.*[\W_]rep)[\W_]*\d+"
)
_NAMES = {"question", "item", "variable", "measure", "measurement", "metric", "indicator", "key",
          "parameter", "analyte", "attribute", "feature", "gene", "test", "trait"}  # fmt: skip
_VALUES = {"value", "val", "answer", "response", "score", "result", "rating", "reading", "count",
           "amount", "concentration", "expression", "wert"}  # fmt: skip
_FEWEST_NAMES = 3
_MOST_LONG_COLUMNS = 12
_FEWEST_TO_RANK = 10
_ROWS_JUDGED = 2_000


class Long(NamedTuple):
    """Positions of the columns that tell a line's row, its column and its cell."""

    ids: tuple[int, ...]
    name: int
    value: int

    def spelled(self, typed: Sequence[Typed]) -> str:
        return ",".join(typed[at].column.name for at in (*self.ids, self.name, self.value))


def transposed(cells: Cells, typed: Sequence[Typed], name: str) -> Cells:
    """`typed` is `cells`, column by column. The first column that is no input names the rows."""
    holds_values = [_holds_values(item) for item in typed]
    things = [at for at, holds in enumerate(holds_values) if holds]
    others = [item for item, holds in zip(typed, holds_values, strict=True) if not holds]
    if not things:
        raise DimredError(f"{name} has no column of numbers to make a row of. Do not transpose it.")
    limits.check_shape(name, len(things), cells.rows)
    if others:
        headers = _as_text(others[0].values).to_pylist()
    else:
        headers = [*map(str, range(cells.rows) if cells.index is None else cells.index)]
    block, has_words = np.full((cells.rows, len(things)), np.nan), np.zeros(cells.rows, bool)
    for place, at in enumerate(things):
        if typed[at].column.kind == "number":
            block[:, place] = typed[at].values
        if not isinstance(written := cells.columns[at].cells, np.ndarray):
            has_words |= np.isnan(block[:, place]) & ~is_missing(written)
    columns = [RawColumn("", pa.array([typed[at].column.name for at in things]), role=Role.LABEL)]
    for row, header in enumerate(headers):
        line = block[row]
        if has_words[row]:  # such as each sample's group
            line = text_cells(_cell(cells.columns[at].cells, row) for at in things)
        columns.append(RawColumn(header or "", line))
    text = f"Transposed: {counted(len(things), 'column')} became the rows."
    text += f" Left out: {listing(x.column.name for x in others[1:])}." if others[1:] else ""
    notes = [*cells.notes, info("transposed", text)]
    return replace(cells, columns=columns, notes=notes, index=None, has_header=True)


def _holds_values(item: Typed) -> bool:
    if item.column.doubt:
        raise DimredError(item.column.doubt)
    if item.column.kind == "text":
        levels = probe(item.values)
        return (
            sum(map(is_value, levels)) >= len(levels) / 2
            and item.column.role is not Role.IDENTIFIER
        )
    return (
        item.column.kind == "number"
        and item.column.role is Role.INPUT
        and not _names_features(item)
    )


def _cell(cells: Any, row: int) -> Any:
    return cells[row] if isinstance(cells, np.ndarray) else cells[row].as_py()


def _as_text(values: Any) -> Any:
    return text_cells(pd.Series(values)) if isinstance(values, np.ndarray) else values


def _names_features(item: Typed) -> bool:
    words = name_words(item.column.name)
    return (
        bool(words) and words[0] in _FEATURES and set(words[1:]) <= {"id", "name", "symbol", "nm"}
    )


def transposing_hint(typed: Sequence[Typed]) -> list[Note]:
    """Rows that are genes may be meant to be mapped, so this is never done unasked."""
    inputs = [x for x in typed[1:] if x.column.kind == "number" and x.column.role is Role.INPUT]
    if len(inputs) < 4 or (typed[0].column.kind != "text" and not _names_features(typed[0])):
        return []
    some = inputs[:: 1 + len(inputs) // 50]
    if sum(bool(_SAMPLE.fullmatch(x.column.name)) for x in some) < 0.8 * len(some):
        if not _names_features(typed[0]) or len(typed[0].values) < _FEWEST_TO_RANK:
            return []
        # Features differ in level, so samples agree on their order. A gene's properties do not.
        ranks = pd.DataFrame({at: x.values[:_ROWS_JUDGED] for at, x in enumerate(some)}).rank()
        if not ranks.corr().median().median() > 0.5:
            return []
    if not _series(typed[0]).is_unique:
        return []
    text = (
        f"The columns ({listing((x.column.name for x in inputs), most=3)}) look like samples, and "
        "the rows like their measurements. To place the columns, set transpose (--transpose)."
    )
    return [warning("looks-transposed", text)]


def named_long(entries: Sequence[str], typed: Sequence[Typed]) -> Long:
    headers = [item.column.name for item in typed]
    if len(chosen := [headers.index(x) for x in Names(headers).many(entries)]) < 3:
        raise DimredError("Name three different columns for long, as ID,NAME,VALUE.")
    return Long(tuple(chosen[:-2]), *chosen[-2:])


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
        if gaps := int(_series(typed[at]).isna().sum()):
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
        which = listing(f"{x.column.name} {cell_text(_cell(x.values, repeated[0]))}" for x in keys)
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
            (Role.LABEL, "") if long.ids[1:] else (Role.IDENTIFIER, "names the rows")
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
    levels, column = _series(names).unique(), names.column
    if column.kind == "text":
        return list(levels)
    return [column.word_by_number.get(x, f"{column.name}_{cell_text(x)}") for x in levels]


def _taken(cells: Any, lines: np.ndarray) -> Any:
    """A line of -1 gives a gap."""
    if isinstance(cells, np.ndarray):
        return pd.api.extensions.take(cells, lines, allow_fill=True)
    return cells.take(pa.array(lines, mask=lines < 0))


def _series(item: Typed) -> pd.Series:
    return pd.Series(
        item.values if isinstance(item.values, np.ndarray) else pd.array(item.values, "str")
    )


def _codes(item: Typed) -> np.ndarray:
    """Each cell's place among the column's values, in the order in which they first come."""
    return pd.factorize(_series(item), use_na_sentinel=False)[0]


def _combined(codes: Sequence[np.ndarray]) -> np.ndarray:
    return reduce(lambda a, b: pd.factorize(a * (b.max() + 1) + b)[0], codes)


def _follows(codes: np.ndarray, row: np.ndarray) -> bool:
    return bool(_combined([row, codes]).max() == row.max())
