"""A table whose frame was edited in place, read again."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import digest
from dimred_core.data.reading.arrays import sparse_table
from dimred_core.data.reading.assembly import assemble
from dimred_core.data.reading.objects import frame_cells
from dimred_core.data.reading.options import Reading
from dimred_core.data.reading.single_cells import with_expression
from dimred_core.data.table import Column, Table
from dimred_core.errors import DimredError


def read_edited(table: Table) -> Table:
    """What was guessed from the cells is guessed again. What the source said of them is kept.

    The two are told apart by reading the old cells alone: whatever that does not give, such as a
    value label or a sample's roles, came from the source.
    """
    assert table.as_read
    old_frame = table.as_read.frame
    guessed, edited = _read(old_frame, table), _read(table.frame, table)
    columns = tuple(
        _described(column, table.by_name.get(column.name), guessed.by_name.get(column.name))
        for column in edited.columns
    )
    from_source = [note for note in table.notes if note not in guessed.notes]
    written = {
        name: text
        for name, text in table.written.items()
        if name in edited.by_name and old_frame[name].equals(edited.frame[name])
    }
    edited = replace(
        edited,
        columns=columns,
        notes=tuple(dict.fromkeys([*from_source, *edited.notes])),
        written=written | dict(edited.written),
        sheets=table.sheets,
        sheet=table.sheet,
        has_header=table.has_header,
        stated=table.stated,
    )
    if table.expression is not None:
        return with_expression(edited, table.expression.take(_old_rows(old_frame, table.frame)))
    return (
        edited if table.sparse is None else with_sparse(edited, table.sparse, table.sparse_columns)
    )


def _old_rows(old: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Where each cell stood, by the index or else by the first column, which names the cells."""
    if old.index.equals(new.index):
        return np.arange(len(old))
    names = old.columns[0]
    for then, now in ((old.index, new.index), (pd.Index(old[names]), new.get(names))):
        if now is not None and then.is_unique and (rows := then.get_indexer(now)).min() >= 0:
            return rows
    raise DimredError(
        "This table's rows can no longer be matched to their genes. Keep the cells' names, or "
        "edit the AnnData itself and load that."
    )


def _read(frame: pd.DataFrame, table: Table) -> Table:
    if table.sparse is not None and frame.columns.empty:
        return Table(table.name, frame, (), digest=digest(len(frame)))
    reading = Reading(input=table.matrix or "rows", n=table.observations)
    return assemble(frame_cells(frame, table.name), table.name, reading)


def _described(edited: Column, original: Column | None, guessed: Column | None) -> Column:
    if original is None or guessed is None or edited.kind != guessed.kind:
        return edited
    names = (field.name for field in fields(Column) if field.name != "kind")
    said = {x: getattr(original, x) for x in names if getattr(original, x) != getattr(guessed, x)}
    return replace(edited, **said)


def with_sparse(labels: Table, matrix: Any, names: tuple[str, ...]) -> Table:
    cells = sparse_table(matrix, labels.name)
    if cells.sparse.shape != (len(labels.frame), len(names)):
        raise DimredError(
            "This table's frame and its sparse matrix no longer have the same rows and columns. "
            "Edit the matrix itself, and load that."
        )
    content = digest(cells.digest, labels.digest) if labels.columns else cells.digest
    return replace(labels, sparse=cells.sparse, sparse_columns=names, digest=content)
