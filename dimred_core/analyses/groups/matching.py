"""Finding a group again in another division of the rows, or on a map."""

import numpy as np

from dimred_core.analyses.groups.islands import picture
from dimred_core.data.sampling import sample_rows

SAME_GROUP = 0.75
"""The Jaccard overlap at which a group counts as having come back."""

_VOTERS, _ROWS_COMPARED = 10, 5_000


def overlap(one: np.ndarray, other: np.ndarray) -> float:
    """Jaccard's index of two masks."""
    return float((one & other).sum() / max((one | other).sum(), 1))


def cross_counts(labels: np.ndarray, others: np.ndarray, count: int = 0) -> np.ndarray:
    """Rows by pair of labels, for at least `count` of the first kind. A label of -1 is left out."""
    shape = max(labels.max(initial=0) + 1, count), others.max(initial=0) + 1
    known = (labels >= 0) & (others >= 0)
    cells = np.bincount(labels[known] * shape[1] + others[known], minlength=shape[0] * shape[1])
    return cells.reshape(shape)


def best_overlaps(labels: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` labels, Jaccard's index with its best match among the others."""
    shared = cross_counts(labels, others, count)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(either, 1)).max(axis=1)


def _overlaps_on_map(labels: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    """How far each group keeps to itself: its overlap with the rows that its rows surround."""
    from scipy.spatial import KDTree

    labels, points = labels[labels >= 0].astype(int), picture(points)[labels >= 0]
    if len(labels) < 2:
        return np.zeros(count)
    voters = min(_VOTERS, len(labels) - 1)
    near = KDTree(points).query(points, list(range(2, voters + 2)))[1]
    votes = cross_counts(np.repeat(np.arange(len(labels)), voters), labels[near].ravel())
    surrounding = votes.argmax(axis=1)
    return np.array([overlap(labels == at, surrounding == at) for at in range(count)])


def overlaps_in(labels: np.ndarray, points: np.ndarray) -> list[float]:
    """For groups numbered from 1, how far each keeps to itself on a map of the same rows."""
    some = sample_rows(len(labels), _ROWS_COMPARED, 0)
    return _overlaps_on_map(labels[some], points[some], labels.max() + 1)[1:].tolist()


def overlaps_by_map(labels: np.ndarray, maps: tuple[np.ndarray, ...]) -> list[list[float]]:
    return [overlaps_in(labels, points) for points in maps]
