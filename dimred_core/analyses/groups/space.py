"""The original columns, made safe to look for gaps in.

Rounding leaves a gap between each two values, a discrete column leaves one between its levels,
and copies of a row look like a crowd. None of these is a group.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred_core.methods.pca import principal_axes
from dimred_core.methods.svd import truncated_svd

FEW_LEVELS = 12
_DIMENSIONS = 64
# A value is a heap if it has this many times the rows of the values around it.
_HEAP = 3


@dataclass(frozen=True, eq=False)
class Space:
    features: np.ndarray  # rows by at most 64 axes, with rounding undone
    counted: np.ndarray  # marks the rows that are evidence: all but surplus copies
    discrete: np.ndarray  # positions of the columns with few levels or a heaped value
    values: np.ndarray  # rows by discrete columns, as prepared
    levels: np.ndarray  # the same shape: which level or heaped value it is, from 1, or else 0
    smoothed: np.ndarray  # the same shape: what the cell adds to `features`, through `axes`
    axes: np.ndarray  # discrete columns by axes

    def without_discrete(self, rows: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Features of two sets of rows, less the two discrete columns that most divide them."""
        if not len(self.discrete):
            return self.features[rows]
        values, heaped = self.values[rows], self.levels[rows] > 0
        one, other = values[~second], values[second]
        effect = (one.mean(0) - other.mean(0)) ** 2 / (one.var(0) + other.var(0) + 1e-12)
        # A few filled or capped cells do not make a measurement discrete.
        effect *= np.maximum(heaped[second].mean(0), heaped[~second].mean(0)) > 0.3
        out = np.argsort(-effect)[: min(2, np.count_nonzero(effect))]
        kept = self.features[rows] - self.smoothed[np.ix_(rows, out)] @ self.axes[out]
        return np.where(np.abs(kept) < 1e-9, 0, kept)


def gap_space(values: Any) -> Space:
    values, origins = _dense(values)
    values -= np.median(values, axis=0)
    values /= np.sqrt(np.mean(values**2)) or 1
    counted = _not_copies(values)
    rng = np.random.default_rng(0)
    smoothed, heaped = values.copy(), np.zeros(values.shape, np.int16)
    for position, column in enumerate(values.T[: len(origins)]):
        levels, counts = np.unique(column[counted], return_counts=True)
        if 1 < len(levels) < counts.sum():
            heaps = _heaps(levels, counts)
            heaped[:, position] = (heaps * heaps.cumsum())[np.searchsorted(levels, column)]
            smoothed[:, position] += _rounding(column, levels, counts) * rng.uniform(
                -0.5, 0.5, len(column)
            )
    smoothed -= smoothed.mean(axis=0)
    axes = _narrowing_axes(smoothed, _DIMENSIONS)
    discrete = np.flatnonzero(heaped.any(axis=0))
    parts = (values[:, discrete], heaped[:, discrete], smoothed[:, discrete], axes[discrete])
    return Space(smoothed @ axes, counted, origins[discrete], *parts)


def _dense(values: Any) -> tuple[np.ndarray, np.ndarray]:
    """A dense copy, and which columns of the table its first ones are.

    A sparse table gives its heaviest columns as they are, then the leading axes of the others.
    """
    if isinstance(values, np.ndarray):
        return np.nan_to_num(values.astype(float), copy=False), np.arange(values.shape[1])
    heaviest = np.argsort(-np.ravel(values.power(2).sum(axis=0)), kind="stable")
    head, tail = values[:, heaviest[:_DIMENSIONS]].toarray(), values[:, heaviest[_DIMENSIONS:]]
    if tail.count_nonzero():
        head = np.hstack([head, truncated_svd(tail, _DIMENSIONS, 0).place(tail)])
    return head.astype(float), heaviest[:_DIMENSIONS]


def _narrowing_axes(centered: np.ndarray, most: int) -> np.ndarray:
    """Columns by axes: the identity for a narrow table, or else its leading principal axes."""
    if centered.shape[1] <= most:
        return np.eye(centered.shape[1])
    return principal_axes(centered, min(most, len(centered) - 1)).weights


def _not_copies(values: np.ndarray) -> np.ndarray:
    """Mark the first of each repeated row, and all repeats that chance alone would give."""
    keys = (values * np.random.default_rng(0).normal(size=values.shape[1])).sum(axis=1)
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) == len(values):
        return np.ones(len(values), bool)
    log_chance = np.zeros(len(first))
    for column in values[first].T:
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        log_chance += np.log(np.maximum(counts[level] - 1, 1e-9) / len(first))
    counted = (log_chance + np.log(len(first)) > np.log(0.02))[kind]
    counted[first] = True
    return counted


def _heaps(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark the values that are categories, as opposed to points on a scale."""
    steps = np.diff(levels)
    if len(levels) <= FEW_LEVELS and counts.sum() >= 2 * len(levels):
        return np.ones(len(levels), bool)
    uneven = np.average(steps > 1.5 * steps.min(), weights=counts[1:]) > 0.5
    if uneven and np.median(counts) >= 4:  # a price list, or a figure shared by a whole region
        return np.ones(len(levels), bool)
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    return (counts >= _HEAP * beside) & (counts >= 6)


def _rounding(column: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> float:
    """The usual step between a column's values. A rare flag's is held down: it would drown all."""
    steps = np.diff(levels)
    step = np.quantile(steps, 0.5, weights=counts[1:], method="inverted_cdf")
    return float(min(step, 2.5 * column.std()))
