"""Each group's total of a column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.data.identity import identifying_columns
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import may_describe
from dimred_core.data.table import Role

OTHERS = 0  # the line of rows in no group, or in one that is too small for a line of its own


@dataclass(frozen=True, eq=False)
class Sums:
    column: str
    # By group number: rows, share_of_rows, total and share_of_total. The last is NaN throughout
    # if some total is negative.
    table: pd.DataFrame
    missing: int  # rows with no value
    withheld: int  # rows left out of every total, since subtraction would show them

    @property
    def total(self) -> float:
        return float(self.table["total"].sum())

    def whole(self, noun: str = "") -> str:
        """What the shares are of. A share of the true total would give away what is withheld."""
        return f"the {noun or 'total'} shown" if self.withheld else f"all {noun}".strip()


def summable_columns(prepared: Prepared) -> list[str]:
    barred = {*identifying_columns(prepared), *prepared.named(Role.DATE)}
    kinds = prepared.frame.dtypes
    return [name for name in prepared.roles if kinds[name].kind in "fiu" and name not in barred]


def sum_by_group(prepared: Prepared, column: str, labels: np.ndarray) -> Sums:
    """`labels` number the groups from 1, with -1 for none."""
    cells = prepared.frame[column].to_numpy(float)
    is_known, lines = np.isfinite(cells), np.maximum(labels, OTHERS)
    weights = np.ones(len(cells)) if prepared.weights is None else prepared.weights.given
    is_described = np.array([may_describe(count) for count in np.bincount(lines, is_known)])
    lines = np.where(is_described[lines], lines, OTHERS)
    parts = {"rows": 1, "share_of_rows": weights / weights.sum()}
    by_row = pd.DataFrame(parts | {"total": np.where(is_known, cells, 0) * weights})
    table, others = by_row.groupby(lines).sum(), int((is_known & (lines == OTHERS)).sum())
    withheld = 0 if may_describe(others) else others
    table = table if may_describe(others) else table.drop(index=OTHERS, errors="ignore")
    are_parts = table["total"].min() >= 0 and table["total"].sum() > 0
    table["share_of_total"] = table["total"] / table["total"].sum() if are_parts else np.nan
    last = table.index.to_series().replace(OTHERS, lines.max() + 1).argsort()
    return Sums(column, table.iloc[last], int((~is_known).sum()), withheld)
