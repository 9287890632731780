"""Values for missing cells. A row's values never depend on the rows that come with it."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.sampling import sample_rows
from dimred_core.data.steps.column_arrays import medians, moments
from dimred_core.errors import DimredError
from dimred_core.stored import stored
from dimred_core.work import progress

NEIGHBORS = 5
MOST_DONORS = 5_000
_MOST_REGRESSION_COLUMNS = 5_000
_MOST_REGRESSION_ROWS = 50_000
_ROUNDS = 20
_CELLS_AT_ONCE = 1_000_000


@stored("filling")
@dataclass(frozen=True, eq=False)
class Filling:
    typical: np.ndarray  # each column's median or mean; NaN leaves gaps as they are
    spread: np.ndarray | None = None  # the two below are in units of this, around `typical`
    donors: np.ndarray | None = None  # training rows, for nearest neighbours
    precision: np.ndarray | None = None  # the inverse covariance, for regression

    def apply(self, columns: np.ndarray, gaps: np.ndarray) -> None:
        """`gaps` is `np.isnan(columns)`, which every caller already has."""
        if self.spread is None:
            for at in np.flatnonzero(gaps.any(axis=1)):
                columns[at, gaps[at]] = self.typical[at]
            return
        rows = np.flatnonzero(gaps.any(axis=0))
        for start in range(0, len(rows), 2_000):
            progress(start / len(rows), "Filling missing cells")
            part = rows[start : start + 2_000]
            guessed = self._complete((columns[:, part].T - self.typical) / self.spread)
            guessed = (guessed * self.spread + self.typical).T
            columns[:, part] = np.where(gaps[:, part], guessed, columns[:, part])

    def _complete(self, scores: np.ndarray) -> np.ndarray:
        if self.precision is not None:
            return fill_by_regression(scores, self.precision)
        from sklearn.impute import KNNImputer

        imputer = KNNImputer(n_neighbors=NEIGHBORS, keep_empty_features=True)
        return imputer.fit(self.donors).transform(scores)


def fit_filling(
    columns: np.ndarray, missing: str | None, cases: np.ndarray | None = None
) -> Filling:
    if missing == "pairwise" or not len(columns):
        return Filling(np.full(len(columns), np.nan))
    if missing not in ("mean", "knn", "iterative"):
        return Filling(medians(columns, cases))
    mean, spread = moments(columns, cases)
    if missing == "mean":
        return Filling(mean)
    most = MOST_DONORS if missing == "knn" else _MOST_REGRESSION_ROWS
    rows = sample_rows(columns.shape[1], most, 0)
    scores = (columns[:, rows].T - mean) / spread
    if missing == "knn":
        return Filling(mean, spread, donors=scores)
    if len(columns) > _MOST_REGRESSION_COLUMNS:
        raise DimredError(
            f"Filling by regression takes up to {_MOST_REGRESSION_COLUMNS:,} columns, and there "
            f"are {len(columns):,}. Set missing to median or knn."
        )
    return Filling(mean, spread, precision=_settled_precision(scores))


def _settled_precision(scores: np.ndarray) -> np.ndarray:
    """Regress each gap on the rest of its row and estimate again, until the guesses settle."""
    rows, width = scores.shape
    ridge = (0.01 + width / rows) * np.eye(width)
    filled = np.nan_to_num(scores)
    for done in range(_ROUNDS):
        progress(done / _ROUNDS, "Filling missing cells")
        precision = np.linalg.inv(filled.T @ filled / rows + ridge)
        before, filled = filled, fill_by_regression(scores.copy(), precision)
        if np.abs(filled - before).max() < 0.01:
            break
    return precision


def fill_by_regression(scores: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Put in each gap of centred rows what the row's other cells predict, in place."""
    gaps = np.isnan(scores)
    scores[gaps], counts = 0.0, gaps.sum(axis=1)
    for count in np.unique(counts[counts > 0]):  # Rows with as many gaps are solved together.
        alike = np.flatnonzero(counts == count)
        step = max(1, _CELLS_AT_ONCE // (count**2 + len(precision)))
        for rows in np.split(alike, range(step, len(alike), step)):
            holes = np.nonzero(gaps[rows])[1].reshape(len(rows), count)
            pull = np.take_along_axis(scores[rows] @ precision, holes, axis=1)
            among = precision[holes[:, :, None], holes[:, None, :]]
            scores[rows[:, None], holes] = -np.linalg.solve(among, pull[..., None])[..., 0]
    return scores
