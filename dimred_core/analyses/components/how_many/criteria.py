"""The classical rules for the number of components, each from a decomposition alone."""

import numpy as np

from dimred_core import work
from dimred_core.methods.pca import PcaModel


def elbow(eigenvalues: np.ndarray) -> int:
    """Components before the point that sags furthest below the scree plot's chord, if it bends."""
    eigenvalues = eigenvalues[eigenvalues > 0]
    sag = np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues)) - eigenvalues
    return int(np.argmax(sag)) if sag.max() > 0.2 * eigenvalues[0] else 0


def kaiser(eigenvalues: np.ndarray) -> int:
    """Of standardised columns: components that hold more than one column's worth."""
    return int(np.sum(eigenvalues > 1 + 1e-9))


def average_partials(model: PcaModel, most: int) -> np.ndarray:
    """Velicer's MAP: the mean squared partial correlation after 0, 1, ... components."""
    loadings = model.loadings[model.deviations > 0]
    left, pairs = loadings @ loadings.T, max(len(loadings) * (len(loadings) - 1), 1)
    averages: list[float] = []
    for loading in loadings.T[: most + 1]:
        work.progress(len(averages) / (most + 1), "Taking partial correlations")
        if np.diag(left).min() < 1e-9:  # A column is used up, so its partials are undefined.
            break
        precisions = 1 / np.diag(left)
        averages.append((precisions @ left**2 @ precisions - len(left)) / pairs)
        left -= np.outer(loading, loading)
    return np.array(averages)
