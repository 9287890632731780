"""Rows with their weights, if they have any, for whatever samples or resamples them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.data.sampling import sample_rows
from dimred_core.data.weights import Weights, cases_of


@dataclass(frozen=True, eq=False)
class WeightedRows:
    values: np.ndarray
    weights: Weights | None = None

    def __getitem__(self, rows: Any) -> "WeightedRows":
        return WeightedRows(self.values[rows], self.weights and self.weights[rows])

    @property
    def cases(self) -> np.ndarray | None:
        return cases_of(self.weights)

    @property
    def observations(self) -> int:
        """How many cases were seen: a row with a count stands for that many."""
        is_counted = self.weights and self.weights.is_frequency
        return round(self.size) if is_counted else len(self.values)

    @property
    def size(self) -> float:
        """How many unweighted rows would be as precise."""
        return self.weights.size if self.weights else len(self.values)

    def with_values(self, values: np.ndarray) -> "WeightedRows":
        return replace(self, values=values)

    def sample(self, most: int, seed: int = 0) -> "WeightedRows":
        """All of the observations or a random `most`, with a row for each. Counts are used up."""
        chosen = sample_rows(self.observations, most, seed)
        if self.weights and self.weights.is_frequency:
            ends = np.cumsum(self.weights.given)
            return WeightedRows(self.values[np.searchsorted(ends, chosen, side="right")])
        return self if len(chosen) == len(self.values) else self[chosen]
