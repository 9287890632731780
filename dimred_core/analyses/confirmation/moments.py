"""The means and covariances that a model is fitted to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.design import Design


@dataclass(frozen=True, eq=False)
class Moments:
    rows: float  # the sum of their weights
    covariances: np.ndarray  # over n, as maximum likelihood has it
    means: np.ndarray | None = None  # None if the model has no mean structure
    centered: np.ndarray | None = None  # the rows less their means, if inference is to be robust
    design: Design | None = None  # None for a matrix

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
    def size(self) -> float:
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
        assert self.centered is not None and self.design is not None
        design, items, has_means = self.design, len(self.covariances), self.means is not None
        root = np.linalg.inv(np.linalg.cholesky(self.correlations))
        white = self.centered / self.deviations @ root.T
        if design.units is None:
            distances = np.sum(white**2, axis=1)
            own = (distances**2 - 2 * distances + items) / 2 + has_means * distances
            return float(design.pulls**2 @ own) / self.rows
        pairs = (design.squares(white[:, :at] * white[:, [at]]).sum() for at in range(1, items))
        singles = design.squares(white**2 - 1) / 2 + has_means * design.squares(white)
        return float(sum(pairs) + singles.sum()) / self.rows


def balanced_inverse(matrix: np.ndarray) -> np.ndarray:
    """Inverted with 1 on the diagonal, so that no column's unit costs precision."""
    roots = np.sqrt(np.abs(np.diag(matrix)))
    units = np.outer(roots, roots)
    return np.linalg.inv(matrix / units) / units
