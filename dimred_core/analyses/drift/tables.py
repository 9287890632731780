"""New rows and their places, as a table."""

import pandas as pd

from dimred_core.analyses.drift import Placed
from dimred_core.data.labelling import DESCRIBING, with_identity
from dimred_core.data.names import Names
from dimred_core.data.steps.new_rows import matched_names
from dimred_core.data.table import Role, Table
from dimred_core.methods.result import Result, coordinate_frame


def describing_columns(result: Result, table: Table) -> list[str]:
    """The new table's columns that say which row is which, and are not the model's inputs."""
    preparer, preparation, names = result.preparer, result.preparation, Names(table.by_name)
    by_genes = table.expression is not None  # Such a table's labels are never inputs.
    inputs = set(() if by_genes else matched_names(table, preparer.inputs, preparer.layout))
    chosen = filter(None, (preparation.label, preparation.target, *preparation.protected))
    named, barred = set(map(names.find, chosen)), set(map(names.find, preparation.exclude))
    return [
        column.name
        for column in table.columns
        if (column.role in DESCRIBING or column.name in named)
        and column.name not in inputs
        and (column.name not in barred or column.role is Role.IDENTIFIER)
    ]


def placed_table(described: pd.DataFrame, placed: Placed, first_row: int = 0) -> pd.DataFrame:
    """`row`, the describing columns, any group, how unusual each row is, then its coordinates."""
    rows = pd.RangeIndex(first_row, first_row + len(described))
    added = coordinate_frame(placed.points, rows)
    added.insert(0, "unusual", placed.unusual)
    added.insert(1, "remoteness", placed.remoteness.round(3))
    added.insert(0, "mostly_missing", placed.mostly_missing)
    added = pd.concat([*(labels.set_axis(rows) for labels in placed.labels), added], axis=1)
    return with_identity(rows.to_numpy(), described, added)
