"""Lines within a grid that are not rows of data: blanks, repeated headers, notes and totals."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.columnwise import for_each
from dimred_core.data.reading.header import Header, is_value
from dimred_core.data.reading.numbers import means_missing, parse_numbers
from dimred_core.data.reading.source import RawColumn
from dimred_core.notes import Note, counted, info

_TOTAL = re.compile(
    r"((grand|overall|column) )?"
    r"(totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt|итого|合计|合計)"
    r"( (général|general|\(.*\)))?:?",
    re.IGNORECASE,
)
_MOST_FOOTER_LINES = 30


def blank_rows(grid: pa.Table) -> np.ndarray:
    return _rows_equal_to(grid, [""] * grid.num_columns)


def _rows_equal_to(grid: pa.Table, cells: Sequence[str]) -> np.ndarray:
    rows = None
    for column, cell in zip(grid.itercolumns(), cells, strict=False):
        column = column if rows is None else column.take(rows)
        if pa.types.is_string(column.type):
            same = pc.equal(pc.utf8_trim_whitespace(pc.fill_null(column, "")), cell)
        elif cell or not column.null_count:
            return np.empty(0, int)
        else:
            same = pc.is_null(column)
        found = np.flatnonzero(np.asarray(same))
        if not len(rows := found if rows is None else rows[found]):
            break
    return np.empty(0, int) if rows is None else rows


def without_fillers(grid: pa.Table, header_row: Sequence[str]) -> tuple[pa.Table, list[Note]]:
    repeats = _rows_equal_to(grid, header_row) if any(header_row) else np.empty(0, int)
    if len(dropped := np.concatenate([blank_rows(grid), repeats])):
        kept = np.ones(len(grid), bool)
        kept[dropped] = False
        grid = grid.filter(kept)
    text = f"Skipped {counted(len(repeats), 'line')} that repeated the header."
    return grid, [info(text)] if len(repeats) else []


def without_footer(grid: pa.Table) -> tuple[pa.Table, list[Note]]:
    notes: list[Note] = []
    while len(grid) > 1 and len(notes) < _MOST_FOOTER_LINES:
        row, above = _row(grid, len(grid) - 1), grid.slice(0, len(grid) - 1)
        if _is_note(row, _row(grid, 0)):
            what = f"a note below the table: {next(filter(None, row))[:60]!r}"
        elif _is_summary(row, above):
            what = "a last line that sums up the others"
        else:
            break
        grid = above
        notes.insert(0, info(f"Skipped {what}."))
    return grid, notes


def _row(grid: pa.Table, at: int) -> list[str]:
    cells = (column[at].as_py() for column in grid.itercolumns())
    return ["" if cell is None else str(cell).strip() for cell in cells]


def _is_note(row: list[str], first_row: list[str]) -> bool:
    filled = [(at, cell) for at, cell in enumerate(row) if cell]
    at, text = filled[0]
    if text.startswith("```") or (text.endswith(":") and len(filled) <= 2 < len(row)):
        return True
    if len(filled) > max(1, len(row) // 2) or any(
        is_value(x) or means_missing(x) for _, x in filled
    ):
        return False
    above = first_row[at]
    remark = re.search(r"^[*#©(\[]|:", text) or len(text.split()) > 2 + len(above.split())
    among_values = is_value(above)
    return bool(remark or among_values) if len(row) > 1 else bool(remark and among_values)


def _is_summary(row: list[str], above: pa.Table) -> bool:
    labels = [(at, cell) for at, cell in enumerate(row) if cell and not is_value(cell)]
    for at, cell in labels[:1]:
        if pa.types.is_string(above[at].type) and pc.any(pc.equal(above[at], cell)).as_py():
            return False  # one of the column's own categories
        if _TOTAL.fullmatch(cell):
            return True
    numbers = [at for at, cell in enumerate(row) if is_value(cell)][:8]
    if len(above) < 4 or len(numbers) < 2:
        return False
    # An ordinary row can be at the mean, so only a row that says so is taken for one.
    named = labels and re.fullmatch(r"mean|average|avg\.?|mittelwert|moyenne", labels[0][1].lower())
    misses = 0
    for at in numbers:
        misses += not _sums_up(row[at], above[at], np.nanmean if named else np.nansum)
        if misses > len(numbers) // 4:
            return False
    return True


def _sums_up(cell: str, column: Any, summary: Any) -> bool:
    for mark in ".," if pa.types.is_string(column.type) else ".":
        values = (
            parse_numbers(column, mark) if pa.types.is_string(column.type) else column.to_numpy()
        )
        if np.count_nonzero(np.nan_to_num(values)) > 2:
            stated = parse_numbers(pa.array([cell]), mark)[0]
            if abs(summary(values) - stated) <= abs(stated) * (
                1e-6 if summary is np.nansum else 0.02
            ):
                return True
    return False


def raw_columns(grid: pa.Table, header: Header) -> list[RawColumn]:
    names, descriptions = (
        [*known, *[""] * grid.num_columns] for known in (header.names, header.descriptions)
    )
    cells = for_each(_unchunked, grid.columns, len(grid), "Reading")
    return [RawColumn(*parts) for parts in zip(names, cells, descriptions, strict=False)]


def _unchunked(cells: pa.ChunkedArray) -> Any:
    if pa.types.is_string(cells.type):
        return cells
    whole = pa.types.is_integer(cells.type) and not cells.null_count
    return cells.to_numpy().astype(np.int64 if whole else float, copy=False)


def text_grid(rows: Sequence[Sequence[str]], width: int) -> pa.Table:
    """`rows` all have `width` cells."""
    columns = zip(*rows, strict=True) if rows else [()] * width
    return pa.table({str(at): pa.array(cells, pa.string()) for at, cells in enumerate(columns)})
