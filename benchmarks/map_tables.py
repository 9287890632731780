"""Tables for the map benchmarks, and the score by which every map is judged."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

NEIGHBORS = 15
TOLERANCE = 0.01  # Equal quality is keeping no more than this share fewer neighbours than the peer.

_SCORED_ROWS = 5_000


class Judge:
    """The share of 15 nearest neighbours kept, by scikit-learn's exact search of all columns."""

    def __init__(self, values: Any) -> None:
        self._rows = np.random.default_rng(0).permutation(values.shape[0])[:_SCORED_ROWS]
        self._true = self._neighbors(values)

    def _neighbors(self, values: Any) -> np.ndarray:
        search = NearestNeighbors(n_neighbors=NEIGHBORS + 1).fit(values)
        return search.kneighbors(values[self._rows], return_distance=False)[:, 1:]

    def kept(self, *maps: np.ndarray) -> float:
        seen = np.array([self._neighbors(np.asarray(points)) for points in maps])
        return float((seen[..., None] == self._true[:, None]).any(axis=-1).mean())

    def compare(self, ours: list[np.ndarray], theirs: list[np.ndarray]) -> dict[str, Any]:
        """A `Measurement`'s two fields on quality."""
        mine, peers = self.kept(*ours), self.kept(*theirs)
        return {
            "quality": f"neighbours kept {mine:.3f} against {peers:.3f}",
            "quality_holds": mine >= peers - TOLERANCE,
        }


def curved(rows: int, columns: int = 50) -> np.ndarray:
    """Twenty groups in eight dimensions, bent into many columns, with noise."""
    random = np.random.default_rng(0)
    centers, mixing = 3 * random.normal(size=(20, 8)), random.normal(size=(8, columns))
    latent = centers[random.integers(20, size=rows)] + random.normal(size=(rows, 8))
    return np.tanh(latent @ mixing / 8) + random.normal(0, 0.05, (rows, columns))


def skewed(rows: int) -> np.ndarray:
    """Independent log-normal columns: no groups, and far outliers."""
    return np.random.default_rng(0).lognormal(0, 1, (rows, 24))


def word_counts(rows: int, words: int = 3_000) -> sparse.csr_matrix:
    """Documents that each mix a few of 30 topics, at length 1."""
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(words, 0.01), 30)
    counts = random.poisson(100 * random.dirichlet(np.full(30, 0.1), rows) @ topics)
    return sparse.csr_matrix(counts / np.linalg.norm(counts, axis=1, keepdims=True))


def repeated(rows: int) -> np.ndarray:
    """Rows drawn with replacement from a third as many."""
    return curved(rows // 3)[np.random.default_rng(0).integers(rows // 3, size=rows)]
