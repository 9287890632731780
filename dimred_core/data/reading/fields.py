"""Delimited text split into fields, by Arrow's reader."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from dimred_core.data.reading import limits
from dimred_core.data.reading.numbers import NO_TEXT

WIDE_GAP = "  "  # between aligned columns, whose names and cells may hold single spaces
LINE_END = r"\r\n|\r|\n"
_OPENED = rb'"(?:[^"]++|"")*+'
_LINE_EDGES = re.compile(rb"(?<![^\r\n])[ \t]+|(?<![ \t])[ \t]++(?![^\r\n])")


def unpadded(text: bytes, separator: str) -> tuple[bytes, str]:
    """The text with nothing but one character between its fields, and that character."""
    if separator == WIDE_GAP:
        return re.sub(rb"[ \t]{2,}", b"\t", _LINE_EDGES.sub(b"", text)), "\t"
    if separator == " ":
        text = text.replace(b"\t", b" ")
        if not _has_spare_spaces(text):
            return text, separator
        text = _LINE_EDGES.sub(b"", text)
    elif b'"' not in text or f'{separator} "'.encode() not in text:
        return text, separator
    padding = _field_start(separator) + rb'(?: *+(%s"?)| +)' % _OPENED
    return re.sub(padding, rb"\1", text), separator


def _has_spare_spaces(text: bytes) -> bool:
    """Beside another space or a line's end. A pattern would take longer than the parsing."""
    codes = np.frombuffer(b"\n%s\n" % text, np.uint8)
    return bool((np.maximum(codes[1:], codes[:-1]) == ord(" ")).any())


def _field_start(delimiter: str) -> bytes:
    return rb"(?<![^%s\r\n])" % re.escape(delimiter.encode())


def unclosed_quote(text: bytes, delimiter: str) -> int | None:
    """Where a quote opens and never closes. Arrow would let it swallow the lines that follow."""
    if b'"' not in text or text.count(b'"') % 2 == 0:
        return None
    endings = (b"", b"\r", b"\n", delimiter.encode())
    for field in re.finditer(_field_start(delimiter) + _OPENED + rb'("?)', text):
        runs_on = text[field.end() : field.end() + 1] not in endings
        if not field[1] or (runs_on and re.search(rb"[\r\n]", field[0])):
            return field.start()
    return None


def parse(
    text: bytes, delimiter: str, width: int, numbers: Collection[int] = (), skip_empty: bool = True
) -> tuple[pa.Table, list[csv.InvalidRow]]:
    """The records that have `width` fields, and the others as they were written.

    The columns in `numbers` come as numbers if all their cells are. All others are text.
    """
    uneven: list[csv.InvalidRow] = []

    def set_aside(record: csv.InvalidRow) -> str:
        uneven.append(record)
        return "skip"

    names = [str(at) for at in range(width)]
    grid = csv.read_csv(
        pa.BufferReader(text or b"\n"),
        # On several threads, Arrow does not say where the uneven records stood.
        csv.ReadOptions(column_names=names, block_size=len(text) + 2, use_threads=False),
        csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=skip_empty,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            column_types={name: pa.string() for at, name in enumerate(names) if at not in numbers},
            null_values=NO_TEXT,
            true_values=[],
            false_values=[],
            check_utf8=False,
        ),
    )
    return grid, uneven


def fields_of(records: Sequence[csv.InvalidRow], delimiter: str, name: str) -> list[list[str]]:
    """Records of any lengths are padded to the longest, so that one call splits them all."""
    if not records:
        return []
    width = max(record.actual_columns for record in records)
    limits.check_shape(name, len(records), width)
    padded = "\n".join(x.text + delimiter * (width - x.actual_columns) for x in records)
    grid, _ = parse(padded.encode(), delimiter, width)
    rows = zip(*grid.to_pydict().values(), strict=True)
    return [list(row[: x.actual_columns]) for x, row in zip(records, rows, strict=True)]


def split_lines(lines: Sequence[str], separator: str, name: str) -> list[list[str]]:
    """The fields of each record in a few lines, which may stop inside a quoted field."""
    text, delimiter = unpadded("".join(lines).encode(), separator)
    if b"" in re.findall(_field_start(delimiter) + _OPENED + rb'("?)', text):
        text += b'"'
    grid, longer = parse(text, delimiter, 1, skip_empty=False)
    rows = [[cell] for cell in grid[0].to_pylist()]
    for record, fields in zip(longer, fields_of(longer, delimiter, name), strict=True):
        rows.insert(record.number - 1, fields)
    return rows


def joined(rows: Sequence[Sequence[str]], delimiter: str) -> bytes:
    quoted = (('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows)
    return "\n".join(map(delimiter.join, quoted)).encode()
