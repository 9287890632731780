"""Rows that stand for unequal numbers of cases."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Weights:
    """A frequency weight says how often its row was seen. A survey weight only rebalances rows."""

    column: str
    given: np.ndarray  # for each row, above 0
    is_frequency: bool

    def __getitem__(self, rows: Any) -> "Weights":
        return replace(self, given=self.given[rows])

    @property
    def cases(self) -> np.ndarray:
        """How many cases each row counts as. Survey weights then sum to Kish's effective size.

        So for both kinds a variance divides by one less than the sum, as R's `cov.wt` does.
        """
        if self.is_frequency:
            return self.given
        relative = self.given / self.given.max()
        return relative * (relative.sum() / (relative @ relative))

    @property
    def size(self) -> float:
        """How many unweighted rows would be as precise."""
        return float(self.cases.sum())


def cases_of(weights: Weights | None) -> np.ndarray | None:
    return None if weights is None else weights.cases
