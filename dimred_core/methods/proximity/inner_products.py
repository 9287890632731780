"""From inner products between points to the axes that reproduce them best."""

import numpy as np

from dimred_core.methods.orientation import fixed_signs

_DIRECT_SIZE = 300  # beyond this, iterating for a few axes is quicker than finding all


def centered_twice(square: np.ndarray) -> np.ndarray:
    means = square.mean(axis=0)
    return square - means - (means - means.mean())[:, None]


def leading_eigenpairs(products: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """At most k positive eigenvalues, largest first, and their vectors."""
    eigenvalues, vectors = _largest(products, k)
    order = np.argsort(-eigenvalues)[:k]
    order = order[eigenvalues[order] > 1e-12 * eigenvalues.max()]
    # The vectors sum to zero, so their cubes choose the sign: the longer tail points up.
    return eigenvalues[order], vectors[:, order] * fixed_signs(vectors[:, order] ** 3)


def _largest(products: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    if len(products) <= max(_DIRECT_SIZE, 10 * k):
        return np.linalg.eigh(products)
    from scipy.sparse.linalg import ArpackError, eigsh

    unit = np.abs(products).max()
    try:
        eigenvalues, vectors = eigsh(products / unit, k, which="LA", maxiter=30, tol=1e-12, rng=0)
    except ArpackError:  # too many equal eigenvalues
        return np.linalg.eigh(products)
    return eigenvalues * unit, vectors
