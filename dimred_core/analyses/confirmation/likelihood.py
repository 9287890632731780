"""One group's likelihood and its derivatives.

Every parameter moves the implied covariances by u v' + v u' and the means along u, where u and v
are columns of [I, loadings, loadings @ factor covariances]. Scores and expected information are
then look-ups in two small matrices, and no Jacobian is ever built.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.layout import Kind, Layout
from dimred_core.analyses.confirmation.sample import Moments

# For each kind: whether it is about factors alone, is a loading, and moves only the means.
_TRAITS = np.array(
    [
        (kind in (Kind.COVARIANCE, Kind.MEAN), kind is Kind.LOADING, kind >= Kind.INTERCEPT)
        for kind in Kind
    ]
).T


@dataclass(frozen=True, eq=False)
class Directions:
    u: np.ndarray
    v: np.ndarray
    in_covariances: np.ndarray  # a weight: 1, a half for a variance, 0 for a mean
    in_means: np.ndarray  # the same, or for a loading the mean of its factor


class Likelihood:
    """Raises `LinAlgError` for values that imply no covariance matrix."""

    def __init__(self, layout: Layout, values: np.ndarray, sample: Moments) -> None:
        self.sample = sample
        self.loadings, self.residuals, self.covariances, intercepts, self.factor_means = (
            layout.matrices(values)
        )
        self.implied = self.loadings @ self.covariances @ self.loadings.T + self.residuals
        self.mean_gap = np.zeros(len(intercepts))
        if sample.means is not None:
            self.mean_gap = sample.means - intercepts - self.loadings @ self.factor_means
        # Inverted on the scale of correlations, so that no column's unit costs precision.
        units = np.outer(sample.deviations, sample.deviations)
        root = np.linalg.cholesky(self.implied / units)
        self._precision = np.linalg.inv(self.implied / units) / units
        self._scatter = sample.covariances + np.outer(self.mean_gap, self.mean_gap)
        self.discrepancy = float(
            2 * np.log(np.diag(root)).sum()
            - sample.log_determinant
            + np.sum(self._precision * self._scatter)
            - len(root)
        )

    @cached_property
    def _lookups(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        identity = np.eye(len(self.implied))
        basis = np.hstack([identity, self.loadings, self.loadings @ self.covariances])
        weighted = self._precision @ basis
        misfit = weighted.T @ (self._scatter - self.implied) @ weighted
        return basis.T @ weighted, misfit, weighted.T @ self.mean_gap

    def directions(self, cells: np.ndarray) -> Directions:
        kind, first, second = cells.T
        items, factors = self.loadings.shape
        latent, loading, mean = _TRAITS[:, kind]
        return Directions(
            u=first + items * latent,
            v=second + items * latent + (items + factors) * loading,
            in_covariances=np.where((first == second) & ~loading, 0.5, 1.0) * ~mean,
            in_means=np.where(loading, self.factor_means[second * loading], mean),
        )

    def score(self, along: Directions) -> np.ndarray:
        """The slope of the log likelihood."""
        _, misfit, mean_misfit = self._lookups
        slope = along.in_covariances * misfit[along.u, along.v]
        return self.sample.rows * (slope + along.in_means * mean_misfit[along.u])

    def information(self, a: Directions, b: Directions) -> np.ndarray:
        inner = self._lookups[0]
        from_u, from_v = inner[a.u], inner[a.v]
        shared = from_u[:, b.u]
        spread = shared * from_v[:, b.v] + from_u[:, b.v] * from_v[:, b.u]
        return self.sample.rows * (
            np.outer(a.in_covariances, b.in_covariances) * spread
            + np.outer(a.in_means, b.in_means) * shared
        )
