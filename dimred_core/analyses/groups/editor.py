"""Turning what the user does to the groups on show into edits for the recipe."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.groups.edits import Edit
from dimred_core.analyses.groups.evidence import Groups
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.sampling import sample_rows
from dimred_core.errors import DimredError

_ROWS_NAMED = 7  # by which an edit names a group, so that a filter seldom removes them all


@dataclass(frozen=True, eq=False)
class Editor:
    rows: np.ndarray  # the positions in the table of the rows that the groups label
    groups: Groups

    def split(self, number: int) -> str:
        if len(self._members(number)) < 2 * FEWEST_ROWS:
            raise DimredError(f"A group needs {2 * FEWEST_ROWS} rows to be split.")
        return str(Edit.of("split", self._typical_rows(number)))

    def merge(self, one: int, other: int) -> str:
        if one == other:
            raise DimredError("Choose two different groups to merge.")
        return str(Edit.of("merge", self._typical_rows(one), self._typical_rows(other)))

    def gather(self, rows: Iterable[int]) -> str:
        known = np.intersect1d(list(rows), self.rows)
        if min(len(known), len(self.rows) - len(known)) < FEWEST_ROWS:
            raise DimredError(
                f"A group needs {FEWEST_ROWS} of the mapped rows, and must leave out as many."
            )
        return str(Edit.of("gather", known))

    def _members(self, number: int) -> np.ndarray:
        if number not in range(1, (count := len(self.groups.groups)) + 1):
            raise DimredError(f"There is no group {number}. There are {count} groups.")
        return np.flatnonzero(self.groups.labels == number)

    def _typical_rows(self, number: int) -> np.ndarray:
        members = self._members(number)
        sureness = self.groups.sureness[members]
        sure = members[sureness >= np.median(sureness) - 0.01]
        return self.rows[sure[sample_rows(len(sure), _ROWS_NAMED, 0)]]
