"""The one way in: a path, an upload, a sample or data in memory becomes a `Table`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dimred_core.data.edits import read_edited
from dimred_core.data.reading import h5ad
from dimred_core.data.reading.arrays import sparse_table
from dimred_core.data.reading.assembly import assemble
from dimred_core.data.reading.columnar import read_parquet
from dimred_core.data.reading.formats import parquet_parts, read_source
from dimred_core.data.reading.objects import array_cells, arrow_cells, frame_cells
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.records import frame_of
from dimred_core.data.reading.single_cells import cells_table
from dimred_core.data.reading.source import Cells, explained, source_at, source_of
from dimred_core.data.samples import find_sample
from dimred_core.data.table import Role, Table
from dimred_core.errors import DimredError
from dimred_core.parameters import refuse_unknown
from dimred_core.snapshots import detached

__all__ = ["Reading", "load", "load_upload"]


def load(source: Any, **options: Any) -> Table:
    """Read a file, a folder of Parquet files, `sample:NAME`, a DataFrame, an array or AnnData.

    Options are `Reading`'s, such as `sheet="Data"` or `input="correlation", n=145`.
    The table is the caller's own: no later change to the source reaches it. That holds for a
    `Table` too, whose frame is read again if it was edited.
    """
    refuse_unknown(options, Reading.parameters())
    reading = Reading(**options)
    if isinstance(source, Table):
        table = (read_edited(source) if source.is_edited else source).copy()
        is_restated = reading.input or reading.n or reading.reshapes
        return _read_again(table, reading) if is_restated else table
    if isinstance(source, str) and source.startswith("sample:"):
        return _sample(source.removeprefix("sample:"), reading)
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_dir():
            return _table(read_source(source_at(path), reading), path.name, reading)
        with explained(name := path.resolve().name):
            cells = read_parquet(parquet_parts(path), name)
        return _table(cells, name, reading)
    if hasattr(source, "obsm"):
        return cells_table(h5ad.of_object(source), "data", reading)
    return _table(_unshared(_in_memory(source)), "data", reading)


def load_upload(content: bytes, name: str, reading: Reading) -> Table:
    """Read bytes. The name is only a name: no path is ever opened."""
    return _table(read_source(source_of(content, name), reading), name, reading)


def _table(found: Cells | Table, name: str, reading: Reading) -> Table:
    if isinstance(found, Cells):
        pa.default_memory_pool().release_unused()  # so that the table takes the parser's room
        table = assemble(found, name, reading)
        found.columns.clear()
        pa.default_memory_pool().release_unused()  # Arrow would keep as much again as the table.
        return table
    if found.sparse is None:  # Single cells, whose reader has followed the options itself.
        return found
    if reading.input and not reading.stated_rows:
        raise DimredError(f"A sparse matrix is read as rows. Save a {reading.input} matrix dense.")
    if reading.long and not reading.keeps_lines:
        raise DimredError("A sparse matrix is wide already. Leave long out.")
    found = sparse_table(found.sparse.T, name) if reading.transpose else found
    return replace(found, stated=reading.stated_rows)


def _in_memory(data: Any) -> Cells | Table:
    if hasattr(data, "tocsr"):
        return sparse_table(data, "data")
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.DataFrame | pd.Series):
        return arrow_cells(pa.table(data), "data")
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(float), np.nan)
    first = data[0] if isinstance(data, list | tuple) and data else data
    try:
        is_named = isinstance(first, pd.DataFrame | pd.Series | dict)
        data = frame_of(data, "data") if is_named else np.asarray(data)
    except DimredError:
        raise
    except ValueError:
        raise DimredError("The rows differ in length. Give a table of rows by columns.") from None
    return frame_cells(data, "data") if is_named else array_cells(data, "data")


def _unshared(found: Cells | Table) -> Cells | Table:
    """pandas and Arrow mark as read-only the cells that they lend without copying."""
    if isinstance(found, Cells):
        found.index = detached(found.index)
        for column in found.columns:
            if isinstance(column.cells, np.ndarray) and not column.cells.flags.writeable:
                column.cells = column.cells.copy()
    return found


def _sample(name: str, reading: Reading) -> Table:
    sample = find_sample(name)
    cells = frame_cells(sample.make(), sample.name)
    for column in cells.columns:
        if column.name in sample.roles:
            column.role = Role(sample.roles[column.name])
    return assemble(cells, sample.name, reading)


def _read_again(table: Table, reading: Reading) -> Table:
    """A loaded table, under the user's word on what it holds."""
    if table.sparse is not None:
        return _table(table, table.name, reading)
    if not reading.reshapes and reading.stated_rows and not table.matrix:
        return replace(table, stated=reading.stated_rows)
    if not reading.reshapes and (reading.input or "correlation") == table.matrix:
        return replace(table, observations=reading.n or table.observations)
    return assemble(frame_cells(table.frame, table.name), table.name, reading)
