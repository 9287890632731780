"""The means and covariances that one group's parameters imply, and how each parameter moves them.

Every parameter moves the covariances by u v' + v u' and the means along u, where u and v are
columns of one small basis. Scores and information are then look-ups in products of that basis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.layout import Kind, Layout

# For each kind: whether its first position is a factor, whether it is a loading, whether it is a
# variance or covariance, and whether it moves only the means.
_TRAITS = np.array(
    [
        (
            kind in (Kind.HIGHER_LOADING, Kind.COVARIANCE, Kind.MEAN),
            kind in (Kind.LOADING, Kind.HIGHER_LOADING),
            kind in (Kind.RESIDUAL, Kind.COVARIANCE),
            kind in (Kind.INTERCEPT, Kind.MEAN),
        )
        for kind in Kind
    ]
).T


@dataclass(frozen=True, eq=False)
class Directions:
    u: np.ndarray
    v: np.ndarray
    in_covariances: np.ndarray  # a weight: 1, a half for a variance, 0 for a mean
    in_means: np.ndarray  # the same, or for a loading the mean of its factor


class Implied:
    def __init__(self, layout: Layout, values: np.ndarray) -> None:
        self.layout, self.values = layout, values
        self.loadings, self.higher_loadings, self.residuals, self.disturbances, intercepts, own = (
            layout.matrices(values)
        )
        self.paths = np.eye(len(own))  # each factor's total effect on each other
        if self.higher_loadings.any():
            self.paths = np.linalg.inv(self.paths - self.higher_loadings)
        self.total_loadings = self.loadings @ self.paths
        self.factor_covariances = self.paths @ self.disturbances @ self.paths.T
        self.factor_means = self.paths @ own
        self._with_factors = self.loadings @ self.factor_covariances
        common = self._with_factors @ self.loadings.T
        if layout.parameterization == "delta":
            self.residuals = self.residuals - np.diag(np.diag(common))
        self.covariances = common + self.residuals
        self.intercepts = intercepts
        self.shifts = self.loadings @ self.factor_means  # Kept apart from vast intercepts.

    @cached_property
    def basis(self) -> np.ndarray:
        return np.hstack([np.eye(len(self.loadings)), self.total_loadings, self._with_factors])

    def directions(self, cells: np.ndarray) -> Directions:
        kind, first, second = cells.T
        items, factors = self.loadings.shape
        latent, loading, spread, mean = _TRAITS[:, kind]
        return Directions(
            u=first + items * latent,
            v=np.where(loading, second + items + factors, (second + items * latent) * spread),
            in_covariances=np.where(spread & (first == second), 0.5, 1.0) * (loading | spread),
            in_means=np.where(loading, self.factor_means[second * loading], mean),
        )

    def slopes(self, cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """How each parameter (across) moves the covariances of these pairs of items (down)."""
        along = self.directions(cells)
        u, v = self.basis[:, along.u] * along.in_covariances, self.basis[:, along.v]
        return u[first] * v[second] + v[first] * u[second]

    def mean_slopes(self, cells: np.ndarray) -> np.ndarray:
        along = self.directions(cells)
        return self.basis[:, along.u] * along.in_means

    def chained(self, cells: np.ndarray, by_cov: np.ndarray, by_mean: np.ndarray) -> np.ndarray:
        """A function's slope in each parameter, from twice its slope in the covariances, and its
        slope in the means."""
        along, basis = self.directions(cells), self.basis
        spread = (basis.T @ by_cov @ basis)[along.u, along.v]
        return along.in_covariances * spread + along.in_means * (by_mean @ basis)[along.u]

    def standardized(self) -> list[np.ndarray]:
        """The first four kinds of parameter, with the variance of every item and factor at 1."""
        items = np.sqrt(np.diag(self.covariances))
        factors = np.sqrt(np.diag(self.factor_covariances))
        return [
            self.loadings * factors / items[:, None],
            self.higher_loadings * factors / factors[:, None],
            self.residuals / np.outer(items, items),
            self.disturbances / np.outer(factors, factors),
        ]

    @property
    def factor_correlations(self) -> np.ndarray:
        deviations = np.sqrt(np.diag(self.factor_covariances))
        return self.factor_covariances / np.outer(deviations, deviations)
