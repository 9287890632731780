"""CSV and its relatives, a block at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from dimred_core.data.reading import decoding, fields, limits
from dimred_core.data.reading.body import blank_rows, body_cells, without_fillers
from dimred_core.data.reading.dialect import Dialect, find_dialect
from dimred_core.data.reading.header import is_value
from dimred_core.data.reading.numbers import means_missing, readings
from dimred_core.data.reading.options import Reading, Rule
from dimred_core.data.reading.source import Cells, InputFile
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, info, warning
from dimred_core.work import fan_out, progress, threads, work_context

_MOST_BLOCKS_AT_ONCE = 8
_LONG_LINE_BYTES = 2**13
_REMARK = re.compile(r"^[*#©(\[]|:(\s|$)")
_NUMBERS = (pa.null(), pa.int64(), pa.float64())


def read_delimited(source: InputFile, reading: Reading) -> Cells:
    return next(delimited_chunks(source, reading, chunk_cells=None))


def delimited_chunks(
    source: InputFile, reading: Reading, chunk_cells: int | None
) -> Iterator[Cells]:
    """Parts of at least `chunk_cells` cells, or with None the whole table, held to the limits."""
    encoding, lines = decoding.survey(source, reading.encoding, in_memory=chunk_cells is None)
    # Each block costs some time for each column, so it should hold a few hundred lines.
    size = decoding.BLOCK_BYTES * min(1 + source.size // (lines + 1) // _LONG_LINE_BYTES, 8)
    size = min(size, max(2**17, chunk_cells or 4 * limits.CELLS))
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

    grids: list[pa.Table] = []
    short_lines: list[_ShortLines] = []
    is_first = True
    for block, parsed in _parsed(
        chain([first[dialect.offset :]], blocks), source.name, dialect, reading
    ):
        progress(min(1, block.line / (lines + 1)), f"Reading {source.name}")
        grid, skipped = without_fillers(parsed, dialect.header_row, reading)
        short_lines += [block.short_lines] if block.short_lines else []
        # A footer is only known at the end, so some rows are always held back to follow.
        if chunk_cells and len(grid) > 100 and sum(map(len, grids)) * dialect.width >= chunk_cells:
            yield _cells(grids, dialect, reading, notes, is_first, is_last=False)
            notes, is_first = [], False
        grids.append(grid)
        notes += skipped
    del first, block, parsed, grid
    notes += _about(short_lines, source.name, dialect)
    yield _cells(grids, dialect, reading, notes, is_first, is_last=True)


def _cells(
    grids: list[pa.Table],
    dialect: Dialect,
    reading: Reading,
    notes: list[Note],
    is_first: bool,
    is_last: bool,
) -> Cells:
    grid = _joined(grids)
    grids.clear()
    cells = body_cells(grid, dialect.header, reading, is_first, is_last)
    return replace(
        cells, notes=notes + cells.notes, separator=dialect.separator, votes=dialect.votes
    )


def _joined(grids: list[pa.Table]) -> pa.Table:
    """A column that is anything but numbers in one block becomes text in all."""
    kinds = (set(types) for types in zip(*(grid.schema.types for grid in grids), strict=True))
    schema = pa.schema(zip(grids[0].column_names, map(_widest, kinds), strict=True))
    return pa.concat_tables(x if x.schema == schema else x.cast(schema, safe=False) for x in grids)


def _widest(kinds: set[pa.DataType]) -> pa.DataType:
    if not kinds.issubset(_NUMBERS):
        return pa.string()
    return pa.float64() if pa.float64() in kinds else pa.int64()


@dataclass
class _ShortLines:
    first: int
    fields: int  # of the first
    is_unfinished: bool  # the first has no line end
    count: int = 0


@dataclass
class _Block:
    """Whole records, and where in the file they start."""

    text: bytes
    line: int
    name: str
    dialect: Dialect
    reading: Reading
    short_lines: _ShortLines | None = None

    def grid(self) -> pa.Table:
        self.text, delimiter = fields.unpadded(self.text, self.dialect.separator)
        if (opening := fields.unclosed_quote(self.text, delimiter)) is not None:
            raise DimredError(
                f"A quote that opens in line {self._line_at(opening):,} of {self.name} never "
                "closes. The file may be cut off. Correct the line, or export it again."
            )
        grid, uneven = self._split(self.text, delimiter)
        if not uneven:
            return grid
        limits.check_shape(self.name, len(uneven), self.dialect.width)
        rows = fields.fields_of(uneven, delimiter, self.name)
        usual = [
            "" if cell is None else str(cell)
            for row in grid[:1].to_pylist()
            for cell in row.values()
        ]
        rows = [
            self._evened(row, record.text, usual) for row, record in zip(rows, uneven, strict=True)
        ]
        evened, _ = self._split(fields.joined(rows, delimiter), delimiter)
        places = [record.number - 1 for record in uneven]
        others = np.delete(np.arange(len(grid) + len(rows)), places)
        return _joined([grid, evened]).take(np.argsort(np.append(others, places)))

    def _split(self, text: bytes, delimiter: str) -> tuple[pa.Table, list[Any]]:
        grid, uneven = fields.parse(text, delimiter, self.dialect.width, self.dialect.plain_columns)
        # As numbers, a row of NA and a row of empty cells look the same, and only one is a row.
        if self.dialect.plain_columns and len(blank_rows(grid)):
            return fields.parse(text, delimiter, self.dialect.width)
        return grid, uneven

    def _evened(self, row: list[str], record: str, usual: list[str]) -> list[str]:
        """A record with too few or too many fields, as a row of the table's width."""
        width, separator = self.dialect.width, self.dialect.separator
        has_values = any(is_value(cell.strip()) for cell in row)
        if not has_values and len(row) != width - 1 and self._is_remark(row, usual):
            row = [separator.join(row).strip(separator + " ")]
        elif any(cell.strip() for cell in row[width:]):
            raise DimredError(
                f"Line {self._line_at(self._find(record).start()):,} of {self.name} has {len(row)} "
                f"fields, not {width}. A value may hold a {separator!r}: put it in quotes, or "
                "correct the line."
            )
        elif len(row) < width and (has_values or len(row) > 1) and not self.dialect.ragged:
            if self.short_lines is None:
                start, end = self._find(record).span()
                self.short_lines = _ShortLines(self._line_at(start), len(row), not self.text[end:])
            self.short_lines.count += 1
        is_comment = len(row) == 1 < width and row[0].startswith("#")
        return [""] * width if is_comment else row[:width] + [""] * (width - len(row))

    def _is_remark(self, words: list[str], usual: list[str]) -> bool:
        """Whether these fields are one text that holds separators. `usual` is a row of data."""
        is_spaced = self.dialect.separator[0] == " "
        if is_spaced or not self.reading.follows(Rule.WORDY_ROWS) or _REMARK.search(words[0]):
            return True
        # Prose has a space after each comma, but so do the rows of some files.
        if not any(words[1:]) or (_are_spaced(words) and not _are_spaced(usual)):
            return True
        spare = max(0, len(words) - len(usual))  # They may belong to any field before.
        numbered = (at for at, cell in enumerate(usual[: len(words)]) if readings(cell.strip()))
        return any(not any(map(means_missing, words[at : at + spare + 1])) for at in numbered)

    def _find(self, record: str) -> re.Match[bytes]:
        whole_line = rb"(?<![^\r\n])%s(?![^\r\n])" % re.escape(record.encode())
        return next(re.finditer(whole_line, self.text))

    def _line_at(self, offset: int) -> int:
        return self.line + decoding.count_lines(self.text[:offset])


def _are_spaced(cells: list[str]) -> bool:
    return len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:] if cell)


def _parsed(
    texts: Iterator[bytes], name: str, dialect: Dialect, reading: Reading
) -> Iterator[tuple[_Block, pa.Table]]:
    line = dialect.first_line
    while some := list(islice(texts, min(2 * threads(), _MOST_BLOCKS_AT_ONCE))):
        *starts, line = accumulate(map(decoding.count_lines, some), initial=line)
        blocks = [_Block(*pair, name, dialect, reading) for pair in zip(some, starts, strict=True)]
        with work_context(spreader=None, span=None):
            grids = fan_out(_Block.grid, blocks, text=f"Reading {name}")
        yield from zip(blocks, grids, strict=True)


def _about(short_lines: list[_ShortLines], name: str, dialect: Dialect) -> list[Note]:
    if not short_lines:
        return []
    short = short_lines[0]
    if dialect.separator[0] == " ":
        raise DimredError(
            f"Line {short.first:,} of {name} has {short.fields} fields, not {dialect.width}, and "
            "spaces do not show which is missing. Put names that hold a space in quotes and NA in "
            "empty cells, or save it as CSV."
        )
    if short.is_unfinished:
        raise DimredError(
            f"{name} is cut off: its last line has {short.fields} of {dialect.width} fields. "
            "Export it again, or delete that line."
        )
    text = (
        f"Too few fields in {counted(sum(x.count for x in short_lines), 'line')}, first in line "
        f"{short.first:,}. The last columns count as missing there."
    )
    return [warning("short-lines", text)]
