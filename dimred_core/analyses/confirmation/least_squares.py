"""One group's diagonally weighted least squares, for ordinal items."""

import numpy as np

from dimred_core.analyses.confirmation.implied import Implied
from dimred_core.analyses.confirmation.layout import Kind
from dimred_core.analyses.confirmation.ordinal import OrdinalMoments


class LeastSquares:
    """Stands in for a likelihood. Raises `LinAlgError` for values that imply no variance."""

    def __init__(self, implied: Implied, sample: OrdinalMoments) -> None:
        self.implied, self.sample = implied, sample
        variances = np.diag(implied.covariances)
        if not np.all(variances > 0):
            raise np.linalg.LinAlgError("An item's variance is not positive.")
        self._scales = variances**-0.5
        self.correlations = implied.covariances * np.outer(self._scales, self._scales)
        cuts = implied.values[implied.layout.of_kind(Kind.THRESHOLD)]
        means = implied.intercepts + implied.shifts
        self.thresholds = (cuts - means[sample.owners]) * self._scales[sample.owners]
        self.gaps = sample.observed - np.r_[self.thresholds, self.correlations[sample.pairs]]
        self.chisq = float(sample.weights @ self.gaps**2)
        self._first_asked: tuple[np.ndarray, np.ndarray] | None = None

    @property
    def srmr(self) -> float:
        """As in lavaan, the diagonal counts though it always fits, and thresholds do not."""
        gaps, items = self.gaps[len(self.thresholds) :], len(self._scales)
        return float(np.sqrt(gaps @ gaps / (len(gaps) + items)))

    def jacobian(self, cells: np.ndarray) -> np.ndarray:
        """How each parameter (across) moves each statistic (down)."""
        # The free parameters are asked for first, and then again by every test.
        self._first_asked = self._first_asked or (cells, self._jacobian(cells))
        asked, slopes = self._first_asked
        return slopes if np.array_equal(cells, asked) else self._jacobian(cells)

    def _jacobian(self, cells: np.ndarray) -> np.ndarray:
        implied, scales, owners = self.implied, self._scales, self.sample.owners
        (kind, item, step), (first, second) = cells.T, self.sample.pairs
        items = np.arange(len(scales))
        spreads = implied.slopes(cells, items, items) * scales[:, None] ** 2 / 2
        if implied.layout.parameterization == "delta":
            spreads *= kind == Kind.RESIDUAL
        on_pairs = implied.slopes(cells, first, second) * (scales[first] * scales[second])[:, None]
        on_pairs -= self.correlations[first, second, None] * (spreads[first] + spreads[second])
        on_cuts = -implied.mean_slopes(cells)[owners]
        own = np.flatnonzero(kind == Kind.THRESHOLD)
        on_cuts[np.searchsorted(owners, item[own]) + step[own], own] = 1.0
        on_cuts = on_cuts * scales[owners, None] - self.thresholds[:, None] * spreads[owners]
        return np.vstack([on_cuts, on_pairs])

    def score(self, cells: np.ndarray) -> np.ndarray:
        return (self.sample.weights * self.gaps) @ self.jacobian(cells)

    def information(self, cells: np.ndarray, others: np.ndarray) -> np.ndarray:
        return (self.jacobian(cells).T * self.sample.weights) @ self.jacobian(others)

    def step_information(self, cells: np.ndarray) -> np.ndarray:
        weighted = self.jacobian(cells) * np.sqrt(self.sample.weights)[:, None]
        return weighted.T @ weighted

    def observed_information(self, cells: np.ndarray) -> np.ndarray:
        """lavaan's sandwich for least squares leaves out the bend of the model."""
        return self.step_information(cells)

    def score_products(self, cells: np.ndarray) -> np.ndarray:
        """The sampling covariances of the score: the filling of the sandwich."""
        weighted = self.jacobian(cells) * self.sample.weights[:, None]
        return weighted.T @ self.sample.sampling_covariances @ weighted
