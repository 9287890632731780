"""Nearest neighbours, under Euclidean, cosine or Manhattan distance."""

from dataclasses import dataclass

import numpy as np

from dimred_core.methods.large_tables import row_blocks
from dimred_core.stored import stored

METRICS = {"euclidean": "Euclidean", "cosine": "Cosine", "manhattan": "Manhattan"}

EXACT_ROWS = 32_768  # Beyond this, a row is compared with about this many of the likeliest rows.
QUICK_NEIGHBORS = 100  # A quick search looks too near for more than this.

_SAMPLE_ROWS = 1_000
_FARTHEST = 1e15  # in typical distances; sums of such squares still fit in float32


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Each row's neighbours, nearest first. Equal distances are in the order of the rows."""

    indices: np.ndarray
    distances: np.ndarray

    def first(self, k: int) -> "Neighbors":
        return Neighbors(self.indices[:, :k], self.distances[:, :k])


@stored("rescaling")
@dataclass(frozen=True, eq=False)
class Rescaling:
    """One shift and one scale, after which float32 loses nothing to an offset or to odd units."""

    center: np.ndarray
    scale: float

    @classmethod
    def fitted_to(cls, values: np.ndarray) -> "Rescaling":
        # Medians, so that one wild row does not use up the precision of the others.
        sample = np.asarray(values[:: max(1, len(values) // _SAMPLE_ROWS)], dtype=float)
        center = np.sort(sample, axis=0)[len(sample) // 2]
        reach = np.abs(sample - center).max(axis=1)
        typical = np.median(reach[reach > 0]) if reach.any() else np.ptp(values, axis=0).max()
        # A power of two divides exactly, so equal distances stay equal.
        return cls(center, float(2.0 ** np.frexp(float(typical))[1]))

    def apply(self, values: np.ndarray) -> np.ndarray:
        rescaled = np.empty(values.shape, np.float32)
        for rows in row_blocks(values):
            block = (values[rows] - self.center) / self.scale
            rescaled[rows] = np.clip(block, -_FARTHEST, _FARTHEST, out=block)
        return rescaled


def directions(values: np.ndarray) -> np.ndarray:
    """Rows at length 1. An extra column sets all-zero rows at a right angle to all others."""
    largest = np.abs(values).max(axis=1, keepdims=True).astype(float)
    unit = np.hstack([values / np.where(largest > 0, largest, 1), largest == 0])
    return unit / np.linalg.norm(unit, axis=1, keepdims=True)


def nearest(
    values: np.ndarray, k: int, metric: str = "euclidean", quick: bool = False
) -> Neighbors:
    """Each row's k nearest other rows, or all of them if there are fewer.

    A `quick` search, which is for large tables, misses 1% to 2% of the nearest 15.
    """
    return _find(None, values, min(k, len(values) - 1), metric, quick)


def nearest_to(
    queries: np.ndarray, values: np.ndarray, k: int, metric: str = "euclidean"
) -> Neighbors:
    """Each query's k nearest rows of `values`. No query's answer depends on the others."""
    return _find(queries, values, min(k, len(values)), metric)


def _find(
    queries: np.ndarray | None, values: np.ndarray, k: int, metric: str, quick: bool = False
) -> Neighbors:
    from dimred_core.methods.engines.search import search

    precision = np.float32 if values.dtype == np.float32 else np.float64
    if metric == "cosine":
        values = directions(values)
        queries = None if queries is None else directions(queries)
    rescaling = Rescaling.fitted_to(values)
    queries = None if queries is None else rescaling.apply(queries)
    manhattan = metric == "manhattan"
    indices, distances = search(
        queries, rescaling.apply(values), k, manhattan, EXACT_ROWS, QUICK_NEIGHBORS, quick
    )
    distances = distances.astype(precision, copy=False)
    distances *= rescaling.scale
    return Neighbors(indices, distances**2 / 2 if metric == "cosine" else distances)
