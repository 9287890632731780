"""A file of any length, as a series of tables that are typed alike."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dimred_core.data.loading import Reading, load
from dimred_core.data.reading import assembly, text_columns
from dimred_core.data.reading.columnar import parquet_chunks
from dimred_core.data.reading.dates import day_first, serial_dates
from dimred_core.data.reading.delimited import delimited_chunks
from dimred_core.data.reading.formats import format_of, parquet_parts
from dimred_core.data.reading.frames import table_of
from dimred_core.data.reading.marks import Conventions
from dimred_core.data.reading.numbers import Text, distinct, is_missing, parse_numbers
from dimred_core.data.reading.objects import text_cells
from dimred_core.data.reading.options import Rule
from dimred_core.data.reading.roles import role_by_kind
from dimred_core.data.reading.source import Cells, RawColumn, explained, source_at
from dimred_core.data.table import Column, Table
from dimred_core.errors import DimredError

CHUNK_CELLS = 2**20


def read_chunks(source: Any, reading: Reading, chunk_cells: int | None = None) -> Iterator[Table]:
    """CSV, Parquet and folders of Parquet come in parts; whatever else `load` takes comes whole.

    So does a table that is transposed or made wide, since any line may belong to any row.
    Each frame's index continues the one before. Names, types and roles are the first chunk's,
    except that a column is typed where it first has a value.
    """
    is_path = isinstance(source, str | os.PathLike) and not str(source).startswith("sample:")
    path = Path(source).expanduser() if is_path else None
    parts = _parts(path, reading, chunk_cells or CHUNK_CELLS) if path else None
    if path and parts and not reading.reshapes:
        with explained(name := path.resolve().name):
            tables = _typed_alike(parts, name, reading)
            first = next(tables)
            if not any(note.code == "made-wide" for note in first.notes):
                yield first
                del first
                yield from tables
                return
    yield load(source, **reading.changed())


def _parts(path: Path, reading: Reading, chunk_cells: int) -> Iterator[Cells] | None:
    if path.is_dir():
        return parquet_chunks(parquet_parts(path), chunk_cells)
    source = source_at(path)
    if (kind := format_of(source)) == "text":
        return delimited_chunks(source, reading, chunk_cells)
    return parquet_chunks([source], chunk_cells) if kind == "parquet" else None


def _typed_alike(parts: Iterator[Cells], name: str, reading: Reading) -> Iterator[Table]:
    first = next(parts, Cells([]))
    table = assembly.assemble(first, name, reading)
    yield table
    conventions = assembly.conventions_of(first, reading)
    width, start, has_header = len(first.columns), first.rows, first.has_header
    positions = [at for at, column in enumerate(first.columns) if column.name.strip()]
    columns = list(table.columns)
    untyped = {at for at, column in enumerate(columns) if not table.frame[column.name].count()}
    # A later chunk may have no day past the 12th to show the order.
    as_written = (table.written.get(x.name) if x.kind == "date" else None for x in columns)
    by_column = [_with_date_order(conventions, text) for text in as_written]
    del first, table

    for cells in parts:
        if len(cells.columns) != width:
            raise DimredError(f"The columns of {name} change after row {start:,}. Export it again.")
        typed = []
        for at, raw in enumerate(cells.columns[position] for position in positions):
            if at in untyped:
                item = assembly.type_column(replace(raw, name=columns[at].name), conventions)
                item.column = columns[at] = role_by_kind(item.column)
                if item.column.kind != "number" or not np.isnan(item.values).all():
                    untyped.remove(at)
            else:
                item = _typed_like(columns[at], raw, by_column[at])
            typed.append(item)
        table = table_of(typed, name, pd.RangeIndex(start, start := start + cells.rows))
        notes = (*cells.notes, *assembly.typing_notes(typed))
        yield replace(table, notes=notes, has_header=has_header)


def _with_date_order(conventions: Conventions, dates: pd.Series | None) -> Conventions:
    if dates is None or conventions.day_first is not None:
        return conventions
    return replace(conventions, day_first=day_first(distinct(pa.array(dates))[0]))


def _typed_like(column: Column, raw: RawColumn, conventions: Conventions) -> text_columns.Typed:
    cells = raw.cells
    if isinstance(cells, np.ndarray):
        if column.kind == "date" and cells.dtype.kind != "M":
            dates = serial_dates(cells)
            if (np.isnan(dates) == np.isnan(cells)).all():
                return text_columns.Typed(column, dates)
            return _with_other_cells_reported(column, dates, text_cells(cells))
        if column.kind != "text":
            return replace(assembly.type_column(raw, conventions), column=column)
        cells = text_cells(cells)
    cells = text_columns.trimmed(cells)
    if column.doubt:
        return text_columns.Typed(column, cells, cells)
    if column.kind == "text":
        return text_columns.with_one_spelling(text_columns.as_text(column, cells), conventions)
    if column.kind == "date":
        return _as_dates(column, cells, conventions)
    if column.words:
        return text_columns.as_scores(column, cells, column.words)
    return text_columns.as_numbers(column, cells, conventions.follows(Rule.BOUNDS))


def _as_dates(column: Column, cells: Text, conventions: Conventions) -> text_columns.Typed:
    """Written out or as serial numbers, whichever most of the cells are."""
    numbers = parse_numbers(cells, ".")
    are_serial = 2 * np.count_nonzero(~np.isnan(numbers)) > np.count_nonzero(~is_missing(cells))
    if not are_serial:
        typed = text_columns.as_dates(column, cells, conventions)
        if typed.column.kind == "date":
            return typed
    return _with_other_cells_reported(column, serial_dates(numbers), cells)


def _with_other_cells_reported(
    column: Column, dates: np.ndarray, cells: Text
) -> text_columns.Typed:
    typed = text_columns.Typed(column, dates, cells)
    return text_columns.with_stray_cells_reported(typed, "is not a date")
