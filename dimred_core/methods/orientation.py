"""The sign and order of axes, which the mathematics leaves open."""

import numpy as np


def fixed_signs(weights: np.ndarray) -> np.ndarray:
    """The one sign rule: each column of weights has a positive sum. Multiply by the outcome.

    Where the sum is zero but for rounding, the first weight that is not zero is positive.
    """
    sizes = np.abs(weights)
    sums, negligible = weights.sum(axis=0), 1e-7 * sizes.max(axis=0)
    leading = weights[np.argmax(sizes > negligible, axis=0), np.arange(weights.shape[1])]
    return np.where(np.where(np.abs(sums) > negligible, sums, leading) < 0, -1.0, 1.0)


def matched_axes(axes: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """`axes` in the order and signs of others. `likeness` is those others by these."""
    from scipy.optimize import linear_sum_assignment

    others, matches = linear_sum_assignment(np.abs(likeness), maximize=True)
    return axes[:, matches] * np.where(likeness[others, matches] < 0, -1, 1)


def reading_order(loadings: np.ndarray, weak_below: float = 0.0) -> np.ndarray:
    """Lines under the axis that they follow most, strongest first, with the weak ones last."""
    sizes = np.abs(loadings)
    strongest = sizes.max(axis=1)
    homes = np.where(strongest < weak_below, sizes.shape[1], sizes.argmax(axis=1))
    return np.lexsort((-strongest, homes))
