"""New cells, on the components of the old ones. Another file's own are other components."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.data.cells.expression import Expression, GeneAxes
from dimred_core.data.prepared import Prepared
from dimred_core.data.preparer import Preparer
from dimred_core.data.table import Column, Role, Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note, counted, listing, warning
from dimred_core.stored import stored


@stored("cells-preparer")
@dataclass(frozen=True, eq=False)
class CellsPreparer(Preparer):
    axes: GeneAxes | None = None  # None if the components came with the file
    stored_basis: str = ""

    def apply(self, table: Table, rows: np.ndarray | None = None) -> tuple[Any, tuple[Note, ...]]:
        table, notes = self.on_own_components(table)
        values, more = super().apply(table, rows)
        return values, (*notes, *more)

    def gap_shares(self, table: Table, notes: Iterable[Note]) -> np.ndarray:
        """A cell in which no gene was counted has no place."""
        if self.axes and table.expression and table.digest != self.table_digest:
            return (np.diff(table.expression.values.indptr) == 0).astype(float)
        return super().gap_shares(table, notes)

    def on_own_components(self, table: Table) -> tuple[Table, list[Note]]:
        """A table without genes, such as a CSV file of scores, is taken as it is."""
        expression: Expression | None = table.expression
        if table.digest == self.table_digest:
            return table, []
        is_stored = any(note.code == "stored-axes" for note in table.notes)
        if expression is None:
            if self.axes and is_stored:
                raise DimredError("The model needs counts or logs, and the new cells are scaled.")
            return table, []
        if self.axes is None:
            return table, self._check_stored(expression, is_stored)
        scores, absent = self.axes.of_other_cells(expression)
        columns = dict(zip(component_names(scores.shape[1]), scores.T, strict=True))
        others = [column for column in table.columns if column.name not in columns]
        added = [Column(name, "number", Role.INPUT) for name in columns]
        table = replace(table, frame=table.frame.assign(**columns), columns=(*added, *others))
        text = f"The new cells lack {counted(len(absent), 'gene')}, taken as 0: {listing(absent)}."
        return table, [warning("genes-absent", text)] if absent else []

    def _check_stored(self, expression: Expression, is_stored: bool) -> list[Note]:
        way_out = "To place cells by their genes, fit with sheet set to genes."
        if is_stored and expression.stored_basis == self.stored_basis != "":
            return []
        if not is_stored or (expression.stored_basis and self.stored_basis):
            raise DimredError(f"The new cells' components are not those of the old ones. {way_out}")
        text = "The new cells are placed by their own stored components, which is right only if "
        return [warning("basis-unknown", f"{text}both files come from one analysis. {way_out}")]


def component_names(count: int) -> list[str]:
    return [f"PC{at + 1}" for at in range(count)]


def for_new_cells(prepared: Prepared) -> Prepared:
    """With a preparer that knows the genes, if the table has any."""
    if (expression := prepared.table.expression) is None:
        return prepared
    own = {"axes": expression.axes, "stored_basis": expression.stored_basis}
    return replace(prepared, preparer=CellsPreparer(**vars(prepared.preparer), **own))
