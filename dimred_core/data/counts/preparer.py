"""Rows of counts, prepared so that a row's total says nothing of where it lies."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dimred_core.data.counts.totals import bring_to_one_total
from dimred_core.data.preparer import Preparer
from dimred_core.data.steps.new_rows import matched_names
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.notes import Note
from dimred_core.stored import stored


@stored("counts-preparer")
@dataclass(frozen=True, eq=False)
class CountsPreparer(Preparer):
    """Each row is brought to one total, before the usual steps."""

    total: float = 1.0  # a typical training row's
    # Each column's share of a row in which it is missing. All 0 if a blank means none.
    missing_shares: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def rescale(self, columns: np.ndarray, gaps: np.ndarray) -> None:
        self._refuse_negatives(columns)
        totals = row_totals(columns, self.missing_shares)
        columns *= self.total / np.where(totals > 0, totals, np.inf)
        super().rescale(columns, gaps)
        if self.scaling.center.any():  # A row with nothing in it stands at the average.
            columns[:, totals == 0] = 0

    def gap_shares(self, table: Table, notes: Iterable[Note]) -> np.ndarray:
        """A row with nothing counted has no shares, and so no place."""
        if self.is_sparse and table.sparse is not None:
            return (np.diff(self.apply(table)[0].indptr) == 0).astype(float)
        columns = self._read_numbers(table, matched_names(table, self.inputs, self.layout))[0]
        unknown = np.isnan(columns).mean(axis=0) * self.missing_shares.any()
        return np.where(np.nansum(columns, axis=0) > 0, unknown, 1.0)

    def _scale_sparse(self, values: Any) -> Any:
        self._refuse_negatives(values.data)
        bring_to_one_total(values, self.total)
        return super()._scale_sparse(values)

    @staticmethod
    def _refuse_negatives(cells: np.ndarray) -> None:
        if (cells < 0).any():
            raise DimredError("The model takes counts, and the new rows have a negative number.")


def row_totals(columns: np.ndarray, missing_shares: np.ndarray) -> np.ndarray:
    """Each row's total, had its missing cells their usual share. `columns` is transposed."""
    totals = columns.sum(axis=0)
    if (gappy := np.isnan(totals)).any():
        part = columns[:, gappy]
        known = 1 - missing_shares @ np.isnan(part)
        totals[gappy] = np.nansum(part, axis=0) / np.maximum(known, 1e-12)
    return totals
