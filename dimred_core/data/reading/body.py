"""Lines within a grid that are not rows of data: blanks, repeated headers, notes and totals."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.reading.header import Header, is_value
from dimred_core.data.reading.numbers import means_missing, parse_numbers, readings
from dimred_core.data.reading.options import Reading, Rule
from dimred_core.data.reading.source import Cells, RawColumn
from dimred_core.data.reading.summaries import is_total_of, without_summaries
from dimred_core.data.reading.vectors import with_vectors_as_columns
from dimred_core.notes import Note, counted, info, warning
from dimred_core.work import for_each

_TOTAL = re.compile(
    r"((grand|overall|column) )?"
    r"(totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt|итого|合计|合計)"
    r"( (général|general|\(.*\)))?:?",
    re.IGNORECASE,
)
_SUBTOTALS = ("Subtotal", "SUBTOTAL", "Sub-total", "Sub Total", "Zwischensumme", "Sous-total")
_STATISTICS: dict[str, Any] = {
    **dict.fromkeys(("mean", "average", "avg", "mittelwert", "moyenne", "media"), np.nanmean),
    **dict.fromkeys(
        ("sd", "std", "stdev", "std dev", "standard deviation"), partial(np.nanstd, ddof=1)
    ),
    **dict.fromkeys(("min", "minimum"), np.nanmin),
    **dict.fromkeys(("max", "maximum"), np.nanmax),
    **dict.fromkeys(("n", "count"), lambda values: np.isfinite(values).sum()),
    "median": np.nanmedian,
}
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


def _skips_totals(reading: Reading) -> bool:
    """Unchecked, a line that is called a total is always taken for one."""
    return reading.follows(Rule.TOTALS) or not reading.follows(Rule.CHECKED_TOTALS)


def without_fillers(
    grid: pa.Table, header_row: Sequence[str], reading: Reading
) -> tuple[pa.Table, list[Note]]:
    repeats = _rows_equal_to(grid, header_row) if any(header_row) else np.empty(0, int)
    subtotals = np.empty(0, int)
    if pa.types.is_string(grid[0].type) and _skips_totals(reading):
        subtotals = np.flatnonzero(np.asarray(pc.is_in(grid[0], pa.array(_SUBTOTALS))))
    if len(dropped := np.concatenate([blank_rows(grid), repeats, subtotals])):
        kept = np.ones(len(grid), bool)
        kept[dropped] = False
        grid = grid.filter(kept)
    skipped = {"that repeated the header": len(repeats), "of subtotals": len(subtotals)}
    return grid, [
        info("filler-skipped", f"Skipped {counted(n, 'line')} {why}.")
        for why, n in skipped.items()
        if n
    ]


def _without_footer(
    grid: pa.Table, names: Sequence[str], reading: Reading, is_whole: bool
) -> tuple[pa.Table, list[Note], str]:
    """The rows, notes on the lines that were skipped, and the text of those lines."""
    notes: list[Note] = []
    footer = ""
    while len(grid) > 1 and len(notes) < _MOST_FOOTER_LINES:
        row, above = _row(grid, len(grid) - 1), grid.slice(0, len(grid) - 1)
        if _is_note(row, _row(grid, 0)):
            what = f"a note below the table: {next(filter(None, row))[:60]!r}"
        elif _skips_totals(reading) and _is_summary(row, above, names, reading, is_whole):
            what = "a last line that sums up the others"
        else:
            break
        grid, footer = above, " ".join([*filter(None, row), footer])
        notes.insert(0, info("footer-skipped", f"Skipped {what}."))
    top = _row(grid, 0) if len(grid) and _skips_totals(reading) else []
    if any(map(_TOTAL.fullmatch, top[:3])) and _is_statistic(top, grid.slice(1), np.nansum):
        grid = grid.slice(1)
        notes.insert(
            0, info("summary-line-skipped", "Skipped a first line that sums up the others.")
        )
    return grid, notes, footer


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


def _is_summary(
    row: list[str], others: pa.Table, names: Sequence[str], reading: Reading, is_whole: bool
) -> bool:
    def is_label(cell: str) -> bool:  # "Average" is also an answer on a scale
        return not is_value(cell) or (reading.follows(Rule.TOTALS) and _names_a_summary(cell))

    at, label = next(((at, x) for at, x in enumerate(row) if x and is_label(x)), (0, ""))
    if label and (label in names[1:] or _holds(others[at], label)):
        return False  # an item of a square matrix, or one of the column's own categories
    if not _names_a_summary(label):  # An ordinary row can be at the mean, so only sums are tried.
        return _is_statistic(row, others, np.nansum)
    while len(others) > 1 and _names_a_summary(_row(others, len(others) - 1)[at]):
        others = others.slice(0, len(others) - 1)
    if _TOTAL.fullmatch(label):
        return not reading.follows(Rule.CHECKED_TOTALS) or is_total_of(row, others, is_whole)
    return _is_statistic(row, others, _STATISTICS[label.lower().rstrip(".:")])


def _holds(column: pa.ChunkedArray, label: str) -> bool:
    return pa.types.is_string(column.type) and bool(pc.any(pc.equal(column, label)).as_py())


def _names_a_summary(label: str) -> bool:
    return label.lower().rstrip(".:") in _STATISTICS or bool(_TOTAL.fullmatch(label))


def _is_statistic(row: list[str], others: pa.Table, statistic: Any) -> bool:
    numbers = [at for at, cell in enumerate(row) if readings(cell)][:8]
    if len(others) < 4 or len(numbers) < 2:
        return False
    misses = 0
    for at in numbers:
        misses += not _sums_up(row[at], others[at], statistic)
        if misses > len(numbers) // 4:
            return False
    return True


def _sums_up(cell: str, column: Any, statistic: Any) -> bool:
    is_text, rounding = pa.types.is_string(column.type), 0.002 if statistic is np.nansum else 0.02
    for mark in ".," if is_text else ".":
        values = parse_numbers(column, mark) if is_text else column.to_numpy()
        stated = parse_numbers(pa.array([cell]), mark)[0]
        enough = np.count_nonzero(np.abs(values) > 0) > 2
        if enough and abs(statistic(values) - stated) <= abs(stated) * rounding:
            return True
    return False


def body_cells(
    grid: pa.Table, header: Header, reading: Reading, is_first: bool = True, is_last: bool = True
) -> Cells:
    """The columns of a grid that has no fillers left. Only the last part of a file has a footer."""
    notes: list[Note] = []
    footer = ""
    if is_last:
        grid, notes, footer = _without_footer(grid, header.names, reading, is_first)
    if reading.follows(Rule.TOTALS):
        grid, totals = without_summaries(grid, header.names)
        if totals and is_last:  # they may have hidden other lines of the footer
            grid, more, _ = _without_footer(grid, header.names, reading, is_first)
            totals += more
        notes += totals + (_doubts(grid, header.names) if is_last else [])
    cells = Cells(_raw_columns(grid, header), notes, bool(header.names), header.title, footer)
    return with_vectors_as_columns(cells)


def _doubts(grid: pa.Table, names: Sequence[str]) -> list[Note]:
    """A firm may be called Total, and a total may be out of date."""
    for at, cell in enumerate(_row(grid, len(grid) - 1)[:3] if len(grid) > 1 else ()):
        if _TOTAL.fullmatch(cell) and not (cell in names[1:] or _holds(grid[at][:-1], cell)):
            text = (
                "The last line is called a total, but does not sum up the others, so it was kept. "
                "If it is no row of data, name it in drop_rows."
            )
            return [warning("total-kept", text)]
    return []


def _raw_columns(grid: pa.Table, header: Header) -> list[RawColumn]:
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
