"""Unrotated loadings from a correlation matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dimred_core.cache import stage
from dimred_core.work import progress

EXTRACTIONS = {"minres": "Minimum residual", "ml": "Maximum likelihood", "pa": "Principal axis"}
LEAST_UNIQUENESS = 0.005
_MOST_STEPS = 5_000

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Extracted:
    loadings: np.ndarray
    heywood: np.ndarray  # for each column, whether the factors leave it no variance of its own
    converged: bool


@stage  # Counting the factors has often extracted them already.
def extract(matrix: np.ndarray, factors: int, method: str) -> Extracted:
    start = np.clip(1 / np.diag(np.linalg.inv(matrix)), LEAST_UNIQUENESS, 1.0)
    search = {"minres": _minimum_residual, "ml": _maximum_likelihood, "pa": _principal_axis}[method]
    loadings, converged = search(matrix, factors, start)
    heywood = 1 - np.sum(loadings**2, axis=1) < 1.02 * LEAST_UNIQUENESS
    return Extracted(loadings, heywood, converged)


def _leading_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.linalg import eigh

    progress(0, "Extracting factors")
    wanted = (len(matrix) - count, len(matrix) - 1)
    values, vectors = eigh(matrix, subset_by_index=wanted, check_finite=False)
    if len(values) < count:  # LAPACK can come back short when eigenvalues are tied.
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _reduced_loadings(matrix: np.ndarray, factors: int, uniquenesses: np.ndarray) -> np.ndarray:
    values, vectors = _leading_eigenpairs(matrix - np.diag(uniquenesses), factors)
    return vectors * np.sqrt(np.maximum(values, 0.0))


def _minimum_residual(
    matrix: np.ndarray, factors: int, start: np.ndarray
) -> tuple[np.ndarray, bool]:
    def objective(uniquenesses: np.ndarray) -> tuple[float, np.ndarray]:
        loadings = _reduced_loadings(matrix, factors, uniquenesses)
        residuals = loadings @ loadings.T + np.diag(uniquenesses) - matrix
        return float(np.sum(residuals**2) / 2), np.diag(residuals)

    best, converged = _minimize(objective, start, LEAST_UNIQUENESS, 1.0)
    return _reduced_loadings(matrix, factors, best), converged


def _maximum_likelihood(
    matrix: np.ndarray, factors: int, start: np.ndarray
) -> tuple[np.ndarray, bool]:
    """Searches over log uniquenesses, in which the likelihood is nearly round."""

    def solution(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deviations = np.exp(logs / 2)
        values, vectors = _leading_eigenpairs(matrix / np.outer(deviations, deviations), factors)
        values = np.maximum(values, 1.0)
        return values, deviations[:, None] * vectors * np.sqrt(values - 1)

    def objective(logs: np.ndarray) -> tuple[float, np.ndarray]:
        values, loadings = solution(logs)
        misfit = np.sum(np.exp(-logs) + logs) - np.sum(values - np.log(values) - 1)
        return float(misfit), 1 + (np.sum(loadings**2, axis=1) - 1) * np.exp(-logs)

    start = np.maximum(start * (1 - factors / (2 * len(matrix))), LEAST_UNIQUENESS)
    best, converged = _minimize(objective, np.log(start), np.log(LEAST_UNIQUENESS), 0.0)
    return solution(best)[1], converged


def _principal_axis(matrix: np.ndarray, factors: int, start: np.ndarray) -> tuple[np.ndarray, bool]:
    uniquenesses = start
    for _ in range(_MOST_STEPS):
        loadings, before = _reduced_loadings(matrix, factors, uniquenesses), uniquenesses
        uniquenesses = np.maximum(1 - np.sum(loadings**2, axis=1), LEAST_UNIQUENESS)
        if np.abs(uniquenesses - before).max() < 1e-7:
            return loadings, True
    return loadings, False


def _minimize(
    objective: Objective, start: np.ndarray, low: float, high: float
) -> tuple[np.ndarray, bool]:
    from scipy.optimize import minimize

    found = minimize(
        objective,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=[(low, high)] * len(start),
        options={"ftol": 1e-15, "gtol": 1e-7, "maxiter": _MOST_STEPS},
    )
    # Judged by the slope that is left, since the search reports rounding error as a failure.
    slope = found.x - np.clip(found.x - found.jac, low, high)
    return found.x, bool(np.abs(slope).max() < 1e-4)
