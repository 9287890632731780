"""One group's normal likelihood and its derivatives, for complete rows."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.implied import Implied
from dimred_core.analyses.confirmation.layout import Kind
from dimred_core.analyses.confirmation.moments import Moments

CELLS_AT_ONCE = 2_000_000
_NUDGE = 1e-4  # in standard errors, for differences of what is nearly linear

Pairs = tuple[np.ndarray, np.ndarray]
Product = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class Likelihood:
    """Raises `LinAlgError` for values that imply no covariance matrix."""

    def __init__(self, implied: Implied, sample: Moments) -> None:
        self.implied, self.sample = implied, sample
        self.mean_gap = np.zeros(len(sample.covariances))
        if sample.means is not None:
            self.mean_gap = sample.means - implied.intercepts - implied.shifts
        self.precision, self.log_determinant = inverted(implied.covariances, sample.deviations)

    @cached_property
    def scatter(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean product of the rows' distances from the implied means, and their mean."""
        return self.sample.covariances + np.outer(self.mean_gap, self.mean_gap), self.mean_gap

    @cached_property
    def chisq(self) -> float:
        spread = np.sum(self.precision * self.scatter[0]) - len(self.precision)
        return self.sample.rows * float(self.log_determinant - self.sample.log_determinant + spread)

    @property
    def srmr(self) -> float:
        deviations = self.sample.deviations
        gaps = self.sample.covariances - self.implied.covariances
        cells = (gaps / np.outer(deviations, deviations))[np.triu_indices(len(gaps))]
        if self.sample.means is not None:
            cells = np.r_[cells, self.mean_gap / deviations]
        return float(np.sqrt(np.mean(cells**2)))

    @cached_property
    def _misfit(self) -> tuple[np.ndarray, np.ndarray]:
        (products, gap), precision = self.scatter, self.precision
        return precision @ (products - self.implied.covariances) @ precision, precision @ gap

    @cached_property
    def _inner(self) -> np.ndarray:
        return self.implied.basis.T @ self.precision @ self.implied.basis

    def score(self, cells: np.ndarray) -> np.ndarray:
        """The slope of the log likelihood."""
        return self.sample.rows * self.implied.chained(cells, *self._misfit)

    def information(self, cells: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The expected information between two sets of parameters."""
        a = self.implied.directions(cells)
        b = a if others is cells else self.implied.directions(others)
        from_u, from_v = self._inner[a.u], self._inner[a.v]
        shared = from_u[:, b.u]
        spread = shared * from_v[:, b.v] + from_u[:, b.v] * from_v[:, b.u]
        return self.sample.rows * (
            np.outer(a.in_covariances, b.in_covariances) * spread
            + np.outer(a.in_means, b.in_means) * shared
        )

    def step_information(self, cells: np.ndarray) -> np.ndarray:
        """That of complete rows, which is cheap, and near enough to steer the search."""
        return Likelihood.information(self, cells, cells)

    def observed_information(self, cells: np.ndarray) -> np.ndarray:
        """Minus the Hessian: what the moments carry, less the bend of the model under misfit."""
        layout, values = self.implied.layout, self.implied.values
        nudges = _NUDGE / np.sqrt(np.diag(self.step_information(cells)))
        score, bend = self.score(cells), np.zeros((len(cells), len(cells)))
        for at in np.flatnonzero(~np.isin(cells[:, 0], (Kind.RESIDUAL, Kind.INTERCEPT))):
            moved = Implied(layout, values + nudges[at] * (layout.cells == cells[at]).all(axis=1))
            bend[at] = (self.sample.rows * moved.chained(cells, *self._misfit) - score) / nudges[at]
        return self._observed_in_moments(cells) - (bend + bend.T) / 2

    def _observed_in_moments(self, cells: np.ndarray) -> np.ndarray:
        along, basis = self.implied.directions(cells), self.implied.basis
        inner, gap = np.pad(self._inner, (0, 1)), self._misfit[1] @ basis
        outer = np.pad(basis.T @ self._misfit[0] @ basis + self._inner / 2, (0, 1))
        outer[-1] = outer[:, -1] = np.append(gap, 1.0)
        parts = [
            (along.in_covariances, (along.u, along.v)),
            (along.in_means, (along.u, np.full(len(cells), -1))),
        ]
        blocks = [
            np.outer(x, y) * paired(a, b, lambda i, j, k, m: inner[i, j] * outer[k, m])
            for x, a in parts
            for y, b in parts
        ]
        return self.sample.rows * np.sum(blocks, axis=0)

    def score_products(self, cells: np.ndarray) -> np.ndarray:
        """The sum of each row's score times itself: the filling of the sandwich."""
        rows, along = self.sample.centered, self.implied.directions(cells)
        assert rows is not None and self.sample.design is not None
        weights, step = self.precision @ self.implied.basis, 1 + CELLS_AT_ONCE // len(cells)

        def scores(block: slice) -> np.ndarray:
            pulls = (rows[block] + self.mean_gap) @ weights
            spread = pulls[:, along.u] * pulls[:, along.v] - self._inner[along.u, along.v]
            return along.in_covariances * spread + along.in_means * pulls[:, along.u]

        blocks = (slice(at, at + step) for at in range(0, len(rows), step))
        return self.sample.design.products((block, scores(block)) for block in blocks)


def inverted(covariances: np.ndarray, deviations: np.ndarray) -> tuple[np.ndarray, float]:
    """The inverse, and the log determinant on the scale of correlations, where both are exact."""
    units = np.outer(deviations, deviations)
    root = np.linalg.cholesky(covariances / units)
    return np.linalg.inv(covariances / units) / units, 2 * float(np.log(np.diag(root)).sum())


def paired(a: Pairs, b: Pairs, product: Product) -> np.ndarray:
    """tr(X A Y B) for all A = u v' + v u' of `a` and B of `b`, given products X[i, j] Y[k, m].

    A mean is the pair of its item with one more column, which holds the constant 1.
    """
    (u, v), (s, t) = (a[0][:, None], a[1][:, None]), b
    return product(u, s, v, t) + product(v, t, u, s) + product(u, t, v, s) + product(v, s, u, t)


def complete_information(precision: np.ndarray, pairs: Pairs) -> np.ndarray:
    """What one complete row says about these covariances, and about means if they are paired."""
    inner = np.pad(precision, (0, 1))
    outer = inner / 2
    outer[-1, -1] = 1.0
    halves = np.where(pairs[0] == pairs[1], 0.5, 1.0)
    return np.outer(halves, halves) * paired(
        pairs, pairs, lambda i, j, k, m: inner[i, j] * outer[k, m]
    )
