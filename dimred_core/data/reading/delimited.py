"""CSV and its relatives, a block at a time. Arrow parses every block that is regular."""

import csv
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from io import StringIO
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from dimred_core.data.reading import decoding, limits
from dimred_core.data.reading.body import (
    blank_rows,
    raw_columns,
    text_grid,
    without_fillers,
    without_footer,
)
from dimred_core.data.reading.dialect import Dialect, find_dialect, split_records
from dimred_core.data.reading.header import is_value
from dimred_core.data.reading.numbers import NO_TEXT
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.source import Cells, InputFile
from dimred_core.data.reading.vectors import with_vectors_as_columns
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, warning
from dimred_core.work import progress, threads

_MOST_THREADS = 8  # each holds a block in memory
_WIDEST_FIRST = (pa.string(), pa.float64(), pa.int64(), pa.int16())


def read_delimited(source: InputFile, reading: Reading) -> Cells:
    return next(delimited_chunks(source, reading, chunk_cells=None))


def delimited_chunks(
    source: InputFile, reading: Reading, chunk_cells: int | None
) -> Iterator[Cells]:
    """Parts of at least `chunk_cells` cells, or with None the whole table, held to the limits."""
    encoding, lines = decoding.survey(source, reading.encoding, in_memory=chunk_cells is None)
    size = min(decoding.BLOCK_BYTES, max(2**17, 4 * (chunk_cells or limits.CELLS)))
    blocks = decoding.record_blocks(source, encoding, size)
    first = next(blocks, b"")
    while decoding.count_lines(first) < 5 + (reading.header or 0) and (more := next(blocks, b"")):
        first += more
    if not first.strip():
        raise DimredError(f"{source.name} is empty. Export it again.")
    dialect = find_dialect(first, source.name, reading)
    if chunk_cells is None:
        limits.check_shape(source.name, lines - dialect.first_line, dialect.width)
    notes = list(dialect.header.notes)
    if not encoding.lower().startswith("utf") and not reading.encoding:
        notes.append(
            info(
                "encoding-guessed", f"Read as {encoding} text. If letters look wrong, set encoding."
            )
        )

    parser = _Parser(source.name, dialect)
    grids: list[pa.Table] = []
    for parsed in parser.grids(chain([first[dialect.offset :]], blocks)):
        progress(min(1, parser.line / (lines + 1)), f"Reading {source.name}")
        grid, skipped = without_fillers(parsed, dialect.header_row)
        # A footer is only known at the end, so some rows are always held back to follow.
        if chunk_cells and len(grid) > 100 and sum(map(len, grids)) * dialect.width >= chunk_cells:
            yield _cells(_joined(grids), dialect, notes)
            grids, notes = [], []
        grids.append(grid)
        notes += skipped
    grid, footer = without_footer(_joined(grids), dialect.header_row)
    del grids, first, parsed
    yield _cells(grid, dialect, notes + parser.notes() + footer)


def _cells(grid: pa.Table, dialect: Dialect, notes: list[Note]) -> Cells:
    header = dialect.header
    columns = raw_columns(grid, header)
    return with_vectors_as_columns(
        Cells(columns, notes, bool(header.names), header.title, dialect.separator, dialect.votes)
    )


def _joined(grids: list[pa.Table]) -> pa.Table:
    """A column that is text in any block becomes text in all."""
    if len({grid.schema for grid in grids}) > 1:
        kinds = [set(types) for types in zip(*(grid.schema.types for grid in grids), strict=True)]
        widest = [next(x for x in _WIDEST_FIRST if x in found) for found in kinds]
        schema = pa.schema(zip(grids[0].column_names, widest, strict=True))
        grids = [grid.cast(schema, safe=False) for grid in grids]
    return pa.concat_tables(grids)


class _Parser:
    def __init__(self, name: str, dialect: Dialect) -> None:
        self.name, self.dialect, self.line = name, dialect, dialect.first_line
        self.short_lines: list[int] = []
        plain = dialect.plain_columns
        floats = [dict.fromkeys(plain, "double")] if set(plain.values()) != {"double"} else []
        self._attempts = [] if dialect.padded else [plain, *floats, {}] if plain else [{}]

    def grids(self, blocks: Iterator[bytes]) -> Iterator[pa.Table]:
        """In order, while the blocks that follow are read and parsed on other threads."""
        workers = min(threads(), _MOST_THREADS)
        pending: deque[tuple[bytes, Future[pa.Table | None]]] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for block in blocks:
                pending.append((block, pool.submit(self._if_regular, block)))
                if len(pending) > workers:
                    yield self._finished(*pending.popleft())
            while pending:
                yield self._finished(*pending.popleft())

    def _if_regular(self, block: bytes) -> pa.Table | None:
        grid = None
        for numbers in self._attempts:
            grid = self._by_arrow(block, numbers)
            # As numbers, a row of NA and an empty line look the same, and only one is a row.
            if grid is not None and not (numbers and len(blank_rows(grid))):
                break
        return None if grid is None or self._ends_inside_quotes(grid, block) else grid

    def _finished(self, block: bytes, attempt: Future[pa.Table | None]) -> pa.Table:
        if (grid := attempt.result()) is None:
            grid = text_grid(list(self._rows(block)), self.dialect.width)
        self.line += decoding.count_lines(block)
        return grid

    def notes(self) -> list[Note]:
        if not self.short_lines or self.dialect.ragged:
            return []
        text = (
            f"Too few fields in {counted(len(self.short_lines), 'line')}, first in line "
            f"{self.short_lines[0]:,}. The last columns count as missing there."
        )
        return [warning("short-lines", text)]

    def _by_arrow(self, block: bytes, numbers: Mapping[int, str]) -> pa.Table | None:
        width = self.dialect.width
        types = {str(at): numbers.get(at, "string") for at in range(width)}
        # Small parts stay in the cache, but each must hold many rows.
        part = max(2**21, 2**11 * width)
        try:
            return arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(column_names=list(types), block_size=part, use_threads=False),
                arrow_csv.ParseOptions(
                    delimiter=self.dialect.separator, newlines_in_values=b'"' in block
                ),
                arrow_csv.ConvertOptions(column_types=types, null_values=NO_TEXT, check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None

    @staticmethod
    def _ends_inside_quotes(grid: pa.Table, block: bytes) -> bool:
        """Arrow lets an unclosed quote in the last column swallow the lines after it."""
        last = grid.column(grid.num_columns - 1)
        if not pa.types.is_string(last.type) or b'"' not in block:
            return False
        return bool(pc.any(pc.match_substring(last, "\n")).as_py()) and block.count(b'"') % 2 == 1

    def _rows(self, block: bytes) -> Iterator[list[str]]:
        width, text = self.dialect.width, block.decode()
        reader = split_records(StringIO(text, newline=""), self.dialect.separator)
        line, row, is_short = self.line, [""], False
        for row in reader:
            is_short = False
            if len(row) != width and not any(map(is_value, row)) and len(row) not in (0, width - 1):
                row = [self.dialect.separator.join(row).strip(self.dialect.separator + " ")]
            elif any(cell.strip() for cell in row[width:]):
                raise DimredError(
                    f"Line {line:,} of {self.name} has {len(row)} fields, not {width}. A value may "
                    f"hold a {self.dialect.separator!r}: put it in quotes, or correct the line."
                )
            elif is_short := 1 < len(row) < width or (len(row) < width and any(map(is_value, row))):
                self.short_lines.append(line)
                if self.dialect.separator[0] == " " and not self.dialect.ragged:
                    raise DimredError(
                        f"Line {line:,} of {self.name} has {len(row)} fields, not {width}, and "
                        "spaces do not show which is missing. Put names that hold a space in "
                        "quotes and NA in empty cells, or save it as CSV."
                    )
            if not (len(row) == 1 < width and row[0].startswith("#")):
                yield row[:width] + [""] * (width - len(row))
            begun, line = line, self.line + reader.line_num  # type: ignore[attr-defined]
        if text.count('"') % 2 and self._has_open_quote(text):
            raise DimredError(
                f"A quote that opens in line {begun:,} of {self.name} never closes. "
                "The file may be cut off. Correct the line, or export it again."
            )
        if is_short and len(self.short_lines) == 1 and not text.endswith(("\n", "\r")):
            raise DimredError(
                f"{self.name} is cut off: its last line has {len(row)} of {width} fields. "
                "Export it again, or delete that line."
            )

    def _has_open_quote(self, text: str) -> bool:
        try:
            for _ in split_records(StringIO(text, newline=""), self.dialect.separator, strict=True):
                pass
        except csv.Error:
            return True
        return False
