"""The means and covariances that a model is fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Moments:
    rows: int
    covariances: np.ndarray  # over n, as maximum likelihood has it
    means: np.ndarray | None = None  # None if the model has no mean structure
    centered: np.ndarray | None = None  # the rows less their means, if inference is to be robust

    @cached_property
    def deviations(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariances))

    @cached_property
    def correlations(self) -> np.ndarray:
        return self.covariances / np.outer(self.deviations, self.deviations)

    @cached_property
    def log_determinant(self) -> float:
        """Of the correlations."""
        return float(np.linalg.slogdet(self.correlations).logabsdet)

    @property
    def size(self) -> int:
        """What the discrepancy is multiplied by, to give chi-square."""
        return self.rows

    @property
    def statistics(self) -> int:
        """How many numbers the model has to reproduce."""
        items = len(self.covariances)
        return items * (items + 1) // 2 + items * (self.means is not None)

    @property
    def baseline_chisq(self) -> float:
        """Of the model in which nothing is correlated."""
        return -self.rows * self.log_determinant

    @property
    def saturated_deviance(self) -> float | None:
        """Minus twice the log likelihood of a model that fits perfectly, if there is one."""
        constants = 2 * np.log(self.deviations) + np.log(2 * np.pi) + 1
        return self.rows * float(self.log_determinant + constants.sum())

    @cached_property
    def saturated_trace(self) -> float:
        """The saturated model's number of parameters, inflated as heavy tails inflate tests."""
        assert self.centered is not None
        standardized, items = self.centered / self.deviations, len(self.covariances)
        distances = np.sum(standardized @ np.linalg.inv(self.correlations) * standardized, axis=1)
        return float(np.mean(distances**2) - items) / 2 + items * (self.means is not None)


def balanced_inverse(matrix: np.ndarray) -> np.ndarray:
    """Inverted with 1 on the diagonal, so that no column's unit costs precision."""
    roots = np.sqrt(np.abs(np.diag(matrix)))
    units = np.outer(roots, roots)
    return np.linalg.inv(matrix / units) / units
