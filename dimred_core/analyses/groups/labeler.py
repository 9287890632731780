"""The groups put to work: a group for each row of any table that has the same columns."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Labeler
from dimred_core.analyses.groups.evidence import Groups
from dimred_core.analyses.groups.membership import GroupModel
from dimred_core.cache import stage
from dimred_core.data.preparer import Preparer
from dimred_core.data.privacy import may_describe
from dimred_core.data.table import Table
from dimred_core.stored import stored

_ROWS_AT_ONCE = 20_000


@stored("group-labeler")
@dataclass(frozen=True, eq=False)
class GroupLabeler(Labeler):
    preparer: Preparer
    model: GroupModel
    names: tuple[str, ...]

    def label(self, table: Table) -> pd.DataFrame:
        labels, sureness = self.model.assign(self.preparer.apply(table)[0])
        return membership_table(labels, sureness, {"group_name": self.names})

    def without_rows(self) -> Self:
        return replace(self, preparer=self.preparer.without_rows())


@stored("group-labeler-with-rows")
@dataclass(frozen=True, eq=False)
class GroupLabelerWithRows(GroupLabeler):
    """Where gaps are filled from the nearest old rows, or a tiny group's centre shows its rows."""

    keeps_rows: ClassVar[bool] = True


def labeler_for(preparer: Preparer, groups: Groups, names: Iterable[str]) -> GroupLabeler | None:
    if groups.model is None:
        return None
    shows_rows = preparer.keeps_rows or not may_describe(groups.fewest_fitted)
    kind = GroupLabelerWithRows if shows_rows else GroupLabeler
    return kind(replace(preparer, blanks={}), groups.model, tuple(names))


@stage
def assign_rows(
    preparer: Preparer, model: GroupModel, table: Table, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The group and the sureness of the table's rows at these positions."""
    blocks = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
    labels, sureness = zip(
        *(model.assign(preparer.apply(table, x)[0]) for x in blocks), strict=True
    )
    return np.concatenate(labels), np.concatenate(sureness)


def membership_table(
    labels: np.ndarray, sureness: np.ndarray, by_group: dict[str, tuple[str, ...]]
) -> pd.DataFrame:
    """`group`, the columns that have a value for each group, and `sureness`; empty for no group."""
    lines = pd.DataFrame(by_group, dtype="str")
    lines.index += 1
    lines.insert(0, "group", pd.array(lines.index, "Int64"))
    rows = lines.reindex(labels).reset_index(drop=True)
    return rows.assign(sureness=sureness.astype(float).round(3))
