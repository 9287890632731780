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


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    kept = values > 1e-12 * values[-1]
    return (vectors[:, kept] * values[kept] ** exponent) @ vectors[:, kept].T
