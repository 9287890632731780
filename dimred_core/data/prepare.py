"""From a table and the user's choices to the matrix that methods work on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.cache import digest, stage
from dimred_core.data.preparation import Preparation
from dimred_core.data.table import MatrixKind, Role, Table
from dimred_core.notes import Note


@dataclass(frozen=True, eq=False)
class Preparer:
    """Preparation as fitted to some rows. Plain arrays only, so that it can be saved."""

    inputs: tuple[str, ...]
    fill: np.ndarray
    center: np.ndarray
    scale: np.ndarray

    def apply(self, table: Table) -> tuple[Any, tuple[Note, ...]]:
        """Prepare every row of another table, matching columns by name."""
        values = table.frame[list(self.inputs)].to_numpy(float)
        return (np.where(np.isnan(values), self.fill, values) - self.center) / self.scale, ()


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table
    preparation: Preparation
    roles: Mapping[str, Role]  # of every column, after the user's choices
    preparer: Preparer
    rows: np.ndarray  # positions in the table of the rows used, ascending
    columns: tuple[str, ...]  # of `values`
    values: Any  # float64, read-only; CSR if the table is sparse; NaN only under "pairwise"
    notes: tuple[Note, ...]  # the table's notes, then preparation's
    matrix: MatrixKind | None = None  # `values` is then that square matrix, unscaled

    @cached_property
    def cache_key(self) -> str:
        return digest(self.table, self.preparation, self.rows)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Every column for the rows used, in original units, with missing cells as NaN."""
        return self.table.frame.iloc[self.rows]

    def named(self, *roles: Role) -> list[str]:
        """The columns that have one of these roles, in the table's order."""
        return [name for name, role in self.roles.items() if role in roles]


@stage
def prepare(table: Table, preparation: Preparation, within: np.ndarray | None = None) -> Prepared:
    """Fit the preparation, to the rows at the positions `within` if given (a fold, say)."""
    roles = {column.name: column.role for column in table.columns}
    for name, role in roles.items():
        left_out = preparation.columns and name not in preparation.columns
        if role is Role.INPUT and (
            left_out or name in preparation.exclude or table.frame[name].nunique() < 2
        ):
            roles[name] = Role.IGNORED
    roles |= {preparation.label: Role.LABEL} if preparation.label else {}
    roles |= {preparation.target: Role.TARGET} if preparation.target else {}
    inputs = tuple(name for name, role in roles.items() if role is Role.INPUT)
    rows = np.arange(len(table.frame)) if within is None else np.sort(within)
    raw = table.frame[list(inputs)].to_numpy(float)
    if preparation.missing == "drop":
        rows = rows[~np.isnan(raw[rows]).any(axis=1)]
    raw = raw[rows]
    fill = np.nanmedian(raw, axis=0) * (np.nan if preparation.missing == "pairwise" else 1)
    raw = np.where(np.isnan(raw), fill, raw)
    scale = np.ones(len(inputs)) if preparation.scaling == "none" else np.nanstd(raw, 0, ddof=1)
    preparer = Preparer(inputs, fill, np.nanmean(raw, axis=0), scale)
    values = (raw - preparer.center) / scale
    return Prepared(table, preparation, roles, preparer, rows, inputs, values, table.notes)
