"""A table that is in no single file, saved as it was read, so that no rule reads it again."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from io import BytesIO
from typing import Any

import pandas as pd
import pyarrow as pa

from dimred_core.cache import digest
from dimred_core.data.cells.expression import Expression
from dimred_core.data.edits import with_sparse
from dimred_core.data.loading import Reading, load, load_upload
from dimred_core.data.reading.assembly import assemble
from dimred_core.data.reading.columnar import read_parquet
from dimred_core.data.reading.frames import table_of
from dimred_core.data.reading.single_cells import with_expression
from dimred_core.data.reading.source import Cells, RawColumn, explained, source_of
from dimred_core.data.reading.text_columns import Typed
from dimred_core.data.table import Column, MatrixKind, Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note
from dimred_core.stored import stored


@stored("saved-table")
@dataclass(frozen=True, eq=False)
class SavedTable:
    """What a table has beside its cells. Its digest is not among that: a file could forge it."""

    name: str
    reading: Reading  # under which it was read
    columns: tuple[Column, ...]
    index: pd.Index | None  # None if it counts from 0
    notes: tuple[Note, ...]
    written: bytes | None  # as Parquet
    labels: bytes | None  # the frame beside a sparse matrix, as Parquet
    sparse_columns: tuple[str, ...]
    matrix: MatrixKind | None
    observations: int | None
    has_header: bool
    stated: str
    expression: Expression | None

    @cached_property
    def cache_key(self) -> str:
        index = pd.RangeIndex(0) if self.index is None else self.index
        levels = [index.get_level_values(at) for at in range(index.nlevels)]
        others = [getattr(self, x.name) for x in fields(self) if x.name != "index"]
        return digest(levels, repr(index.names), others)


def saved_table(table: Table, reading: Reading) -> tuple[bytes, SavedTable]:
    """Its cells, as Parquet or a sparse .npz, and the rest."""
    frame, is_counted = table.frame, table.frame.index.identical(pd.RangeIndex(len(table.frame)))
    # As integers, very large numbers would come back as codes.
    cells = _parquet(frame.astype({x.name: float for x in table.columns if x.kind == "number"}))
    rest = SavedTable(
        table.name,
        reading,
        table.columns,
        None if is_counted else frame.index,
        table.notes,
        _parquet(pd.DataFrame({name: text.array for name, text in table.written.items()})),
        None if table.sparse is None else cells,
        table.sparse_columns,
        table.matrix,
        table.observations,
        table.has_header,
        table.stated,
        table.expression,
    )
    content = cells if table.sparse is None else _npz(table.sparse)
    assert content is not None
    return content, rest


def restored_table(content: bytes, saved: SavedTable, reading: Reading) -> Table:
    """The same table or, under other options than it had, its cells read in that way."""
    if _layout(reading) != _layout(saved.reading) and saved.reading.reshapes:
        raise DimredError(
            "This project holds its table as it was reshaped, which cannot be undone."
        )
    with explained(saved.name):
        table = _as_saved(content, saved)
    if saved.expression or replace(reading, all_genes=saved.reading.all_genes) == saved.reading:
        return table
    if saved.reading.reshapes:
        reading = replace(reading, transpose=False, long=())
    if table.sparse is not None:
        return load(table, **reading.changed()) if reading.input else replace(table, stated="")
    held = None if saved.reading.input else saved.matrix or saved.stated or None
    reading = replace(reading, input=reading.input or held, n=reading.n or saved.observations)
    return assemble(_as_written(table), saved.name, reading)


def _layout(reading: Reading) -> tuple[Any, ...]:
    return reading.transpose, reading.long


def _as_saved(content: bytes, saved: SavedTable) -> Table:
    matrix = load_upload(content, saved.name, Reading()).sparse if saved.sparse_columns else None
    if columns := _columns_of(content if matrix is None else saved.labels):
        typed = [Typed(x, raw.cells) for x, raw in zip(saved.columns, columns, strict=True)]
        table = table_of(typed, saved.name, saved.index)
    else:
        assert matrix is not None
        index = pd.RangeIndex(matrix.shape[0]) if saved.index is None else saved.index
        table = Table(saved.name, pd.DataFrame(index=index), (), digest(len(index)))
    table = replace(
        table,
        notes=saved.notes,
        written={x.name: pd.Series(pd.array(x.cells, "str")) for x in _columns_of(saved.written)},
        matrix=saved.matrix,
        observations=saved.observations,
        has_header=saved.has_header,
        stated=saved.stated,
    )
    if saved.expression:
        if saved.expression.values.shape != (len(table.frame), len(saved.expression.genes)):
            raise ValueError("its genes are those of other cells")
        return with_expression(table, saved.expression)
    return table if matrix is None else with_sparse(table, matrix, saved.sparse_columns)


def _as_written(table: Table) -> Cells:
    columns = []
    for column in table.columns:
        is_text = column.name in table.written or column.kind == "text"
        cells = table.written.get(column.name, table.frame[column.name])
        values = pa.array(cells, pa.string()) if is_text else cells.to_numpy()
        columns.append(
            RawColumn(column.name, values, column.description, () if is_text else column.words)
        )
    return Cells(columns, has_header=table.has_header, index=table.frame.index)


def _parquet(frame: pd.DataFrame) -> bytes | None:
    return frame.to_parquet(index=False) if len(frame.columns) else None


def _columns_of(parquet: bytes | None) -> list[RawColumn]:
    return read_parquet([source_of(parquet, "data")], "data").columns if parquet else []


def _npz(matrix: Any) -> bytes:
    from scipy.sparse import save_npz

    buffer = BytesIO()
    save_npz(buffer, matrix)
    return buffer.getvalue()
