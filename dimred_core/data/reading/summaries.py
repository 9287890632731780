"""Lines that sum up a group of rows, such as "North Total", and tallies of what went uncounted."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimred_core.data.reading.numbers import parse_numbers, readings
from dimred_core.data.reading.options import Rule, to_undo
from dimred_core.notes import Note, counted, info, listing

_MEAN = "average|avg|mean|mittelwert|moyenne|promedio"
_WORD = f"(sub[- ]?)?totals?|totale|totaal|sum|summe|ergebnis|result|gesamt|итог|{_MEAN}"
_SUMMARY = rf"(?i)^\s*((.+\s)?({_WORD}):?|({_WORD})[\s:].+)\s*$"
# As HTSeq and STAR add them to a table of counts.
_TALLY = r"^(__[a-z]\w+|N_(unmapped|multimapping|noFeature|ambiguous))$"
_MOST_TALLIES = 8
_LABEL_COLUMNS = 6
_COLUMNS_JUDGED = 12
_ROWS_AT_EACH_END = (
    5_000  # a table with such lines has one near an end, so the rest is not searched
)
_ROUNDING = 0.002
_SUM_OF_ROUNDED = 0.02
_NEAR_THE_MEAN = 0.25  # deviations: room for a weighted mean, and little for an ordinary row


def without_summaries(grid: pa.Table, names: list[str]) -> tuple[pa.Table, list[Note]]:
    labels: list[str] = []
    for at in range(min(grid.num_columns, _LABEL_COLUMNS)):
        # Totals of totals add up only once the inner ones are gone.
        while len(rows := _summary_rows(grid, at, names)):
            labels += [label.strip() for label in grid[at].take(rows).to_pylist()]
            grid = grid.filter(~np.isin(np.arange(len(grid)), rows))
    if not labels:
        return grid, []
    text = f"Skipped {counted(len(labels), 'line')} of totals: {listing(dict.fromkeys(labels))}."
    return grid, [info("totals-skipped", f"{text} {to_undo(Rule.TOTALS)}")]


def is_total_of(row: list[str], others: pa.Table, is_whole: bool) -> bool:
    """Whether a line could sum up these rows, which unless `is_whole` are only the last of them."""
    numbers = [at for at, cell in enumerate(row) if readings(cell)][:_COLUMNS_JUDGED]
    found = np.array([_as_total(row[at], others[at], is_whole) for at in numbers]).reshape(-1, 2)
    # Prices and shares do not add up: their total is an average, perhaps a weighted one.
    return bool(2 * found[:, 0].sum() >= len(found) or found.any(axis=1).all())


def _as_total(cell: str, column: pa.ChunkedArray, is_whole: bool) -> tuple[bool, bool]:
    """Whether the cell could be the column's sum, and whether its average."""
    is_sum = is_average = False
    for mark in ".,":
        is_text = pa.types.is_string(column.type)
        values = (
            parse_numbers(pc.utf8_trim_whitespace(column), mark) if is_text else column.to_numpy()
        )
        if not len(values := values[~np.isnan(values)]):
            return True, True  # Nothing speaks against it.
        stated = _stated(cell, mark)
        total = values.sum()
        # A list may leave out some of the rows that its total covers.
        exceeds = (
            stated > total >= values.max()
            if is_whole
            else not values.min() <= stated <= values.max()
        )
        is_sum |= bool(exceeds or abs(stated - total) <= _SUM_OF_ROUNDED * abs(total))
        is_average |= bool(abs(stated - values.mean()) <= _NEAR_THE_MEAN * values.std())
    return is_sum, is_average


def _stated(cell: str, mark: str) -> float:
    by_point, by_comma, _ = readings(cell) or (np.nan, np.nan, "")
    first, second = (by_point, by_comma) if mark == "." else (by_comma, by_point)
    return second if np.isnan(first) else first


def _summary_rows(grid: pa.Table, at: int, names: list[str]) -> np.ndarray:
    if not pa.types.is_string(grid[at].type):
        return np.empty(0, int)
    if at == 0 and 0 < len(tallies := _matching(grid[0], _TALLY)) <= min(
        _MOST_TALLIES, len(grid) / 3
    ):
        return tallies
    rows = _matching(grid[at], _SUMMARY)
    if not len(rows) or grid[at][0].as_py() in names[1:]:  # a square matrix may have such an item
        return np.empty(0, int)
    confirmed = rows[_add_up(grid, at, rows)]
    # A product may be called "Colgate Total", and one of its many rows may add up by chance.
    return confirmed if 3 * len(confirmed) >= len(rows) else np.empty(0, int)


def _matching(cells: pa.ChunkedArray, pattern: str) -> np.ndarray:
    ends = (cells[:_ROWS_AT_EACH_END], cells[-_ROWS_AT_EACH_END:])
    if not any(pc.any(pc.match_substring_regex(end, pattern)).as_py() for end in ends):
        return np.empty(0, int)
    return np.flatnonzero(pc.fill_null(pc.match_substring_regex(cells, pattern), False))


def _add_up(grid: pa.Table, at: int, rows: np.ndarray) -> np.ndarray:
    """Which of these rows hold the sums, or means, of the rows up to the last or the next one."""
    is_mean = np.array([bool(re.search(_MEAN, x.lower())) for x in grid[at].take(rows).to_pylist()])
    edges = np.array([-1, *rows, len(grid)])
    stated, agreeing = np.zeros(len(rows)), np.zeros((2, len(rows)))
    for column in grid.columns[at + 1 : at + 1 + _COLUMNS_JUDGED]:
        readable = [_agree(values, edges, is_mean) for values in _as_numbers(column, rows)]
        if readable:
            given, agrees = max(readable, key=lambda pair: pair[1].sum())
            stated, agreeing = stated + given, agreeing + agrees
    # Prices and shares do not add up, so not every column need agree. One alone is no proof.
    sizes = np.diff(edges) - 1
    needed = np.where(np.array([sizes[:-1], sizes[1:]]) > 2, 1, 2)
    return np.logical_or(*(agreeing >= np.maximum(stated / 2, needed)))


def _as_numbers(column: pa.ChunkedArray, rows: np.ndarray) -> list[np.ndarray]:
    """The column under each decimal mark that it may have."""
    if not pa.types.is_string(column.type):
        return [column.to_numpy().astype(float)]
    if not any(readings((cell or "").strip()) for cell in column.take(rows[:50]).to_pylist()):
        return []
    return [parse_numbers(pc.utf8_trim_whitespace(column), mark) for mark in ".,"]


def _agree(
    values: np.ndarray, edges: np.ndarray, is_mean: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Which summary cells hold a number, and which agree with the group above and the one below."""
    stated = values[edges[1:-1]]
    group = np.searchsorted(edges, np.arange(len(values))) - 1
    counts = ~np.isnan(values) & ~np.isin(np.arange(len(values)), edges)
    sums, sizes = (np.bincount(group[counts], x, len(edges) - 1) for x in (values[counts], None))
    means = sums / np.maximum(sizes, 1)
    expected = np.where(is_mean, [means[:-1], means[1:]], [sums[:-1], sums[1:]])
    given = np.abs(stated) > 0
    return given, given & (np.abs(expected - stated) <= _ROUNDING * np.abs(stated))
