"""K-means from scipy's parts. A search runs it hundreds of times on a few hundred rows.

At that size scikit-learn's checks, and the second that importing it takes, would be most of the
wait.
"""

import numpy as np

from dimred_core.data.sampling import sample_rows

_ROWS_FOR_TRIES, _ROWS_A_CENTER = 500, 40
_MOST_STEPS = 12
_SETTLED = 0.005  # the share of the rows that may still be changing sides
_DRAWS = 4


def k_means(
    points: np.ndarray, count: int, seed: int, tries: int = 1, settle: bool = False
) -> np.ndarray:
    """Labels from 0. There are fewer than `count` only if the points are too few or too alike.

    The tries are on a sample. With `settle`, the best is then carried on with every point.
    """
    from scipy.cluster.vq import vq

    if count == 1:
        return np.zeros(len(points), int)
    rng, points = np.random.default_rng(seed), np.ascontiguousarray(points, float)
    some = points[sample_rows(len(points), max(_ROWS_FOR_TRIES, _ROWS_A_CENTER * count), seed)]
    runs = (_lloyd(some, _spread_centers(some, count, rng)) for _ in range(tries))
    centers = min(runs, key=lambda run: run[1])[0]
    if settle and len(some) < len(points):
        centers = _lloyd(points, centers)[0]
    return np.unique(vq(points, centers, check_finite=False)[0], return_inverse=True)[1]


def centers_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    belonging = labels == np.arange(labels.max() + 1)[:, None]
    return belonging @ points / np.maximum(belonging.sum(axis=1), 1)[:, None]


def _lloyd(points: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, float]:
    """The centres, and the sum of squares within them."""
    from scipy.cluster.vq import vq

    before = np.full(len(points), -1)
    for _ in range(_MOST_STEPS):
        labels, distances = vq(points, centers, check_finite=False)
        if np.count_nonzero(labels != before) <= _SETTLED * len(points):
            break
        before, centers = labels, centers_of(points, labels)
    return centers, float(distances @ distances)


def _spread_centers(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: the best of a few draws, since the first is often an outlier."""
    from scipy.spatial.distance import cdist

    chosen = [int(rng.integers(len(points)))]
    reach = cdist(points[chosen], points, "sqeuclidean")[0]
    while len(chosen) < count and reach.any():
        totals = reach.cumsum()
        drawn = np.searchsorted(totals, rng.random(_DRAWS) * totals[-1])
        reaches = np.minimum(reach, cdist(points[drawn], points, "sqeuclidean"))
        best = reaches.sum(axis=1).argmin()
        chosen.append(int(drawn[best]))
        reach = reaches[best]
    return points[chosen]
