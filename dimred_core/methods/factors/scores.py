"""Where each row stands on each factor."""

import numpy as np

from dimred_core.methods.factors.extraction import LEAST_UNIQUENESS

SCORES = {"regression": "Regression", "bartlett": "Bartlett", "tenberge": "Ten Berge"}


def score_weights(
    matrix: np.ndarray, pattern: np.ndarray, phi: np.ndarray, kind: str
) -> np.ndarray:
    """Weights that turn standardised columns into scores."""
    if kind == "regression":
        return np.linalg.solve(matrix, pattern @ phi)
    if kind == "bartlett":
        uniquenesses = np.maximum(1 - np.sum(pattern @ phi * pattern, axis=1), LEAST_UNIQUENESS)
        weighted = pattern / uniquenesses[:, None]
        return weighted @ np.linalg.pinv(pattern.T @ weighted, hermitian=True)
    root = _power(phi, 0.5)
    regressed = np.linalg.solve(matrix, pattern @ root)
    return regressed @ _power(root @ pattern.T @ regressed, -0.5) @ root


def determinacy(matrix: np.ndarray, structure: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The correlation of each score with the factor that it estimates."""
    variances = np.sum(weights * (matrix @ weights), axis=0)
    return np.minimum(np.sum(weights * structure, axis=0) / np.sqrt(variances + 1e-300), 1.0)


def fill_gaps(standardized: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Put in each gap what the row's other values predict, in place.

    A regression score is then exactly the one that the row's own columns would give.
    """
    gaps = np.isnan(standardized)
    if not gaps.any():
        return standardized
    standardized[gaps] = 0.0
    precision, counts = np.linalg.inv(matrix), gaps.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        block = max(1, 1_000_000 // (count**2 + len(matrix)))
        for rows in np.split(alike, range(block, len(alike), block)):
            missing = np.nonzero(gaps[rows])[1].reshape(len(rows), count)
            pull = np.take_along_axis(standardized[rows] @ precision, missing, axis=1)
            among = precision[missing[:, :, None], missing[:, None, :]]
            standardized[rows[:, None], missing] = -np.linalg.solve(among, pull[..., None])[..., 0]
    return standardized


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    kept = values > 1e-12 * values[-1]
    return (vectors[:, kept] * values[kept] ** exponent) @ vectors[:, kept].T
