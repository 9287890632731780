"""Tables for the map benchmarks, and the scores by which every map is judged."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import spearmanr
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

NEIGHBORS = 15
# Equal quality is falling short of the peer by no more than this.
TOLERANCES = {"neighbours kept": 0.01, "large distances kept": 0.02}

_SCORED_ROWS = 3_000
_SCORED_PAIRS = 50_000


class Judge:
    """Scores maps against all columns of a table, with none of Dimred's code."""

    def __init__(self, values: Any) -> None:
        random = np.random.default_rng(0)
        self._rows = random.permutation(values.shape[0])[:_SCORED_ROWS]
        self._pairs = random.integers(len(self._rows), size=(2, _SCORED_PAIRS))
        self._true, self._lengths = self._neighbors(values), self._distances(values)

    def _neighbors(self, values: Any) -> np.ndarray:
        search = NearestNeighbors(n_neighbors=NEIGHBORS + 1).fit(values)
        return search.kneighbors(values[self._rows], return_distance=False)[:, 1:]

    def _distances(self, values: Any) -> np.ndarray:
        return euclidean_distances(values[self._rows])[*self._pairs]

    def scores(self, points: np.ndarray) -> tuple[float, float]:
        """The share of 15 nearest neighbours kept, and the rank correlation of distances."""
        kept = (self._neighbors(points)[..., None] == self._true[:, None]).any(axis=-1).mean()
        return float(kept), float(spearmanr(self._lengths, self._distances(points))[0])

    def compare(self, ours: list[np.ndarray], theirs: list[np.ndarray]) -> dict[str, Any]:
        """A `Measurement`'s two fields on quality."""
        means = (np.mean([self.scores(one) for one in maps], axis=0) for maps in (ours, theirs))
        measures = list(zip(TOLERANCES, *means, strict=True))
        return {
            "quality": "; ".join(
                f"{name} {mine:.3f} against {peers:.3f}" for name, mine, peers in measures
            ),
            "quality_holds": all(
                mine >= peers - TOLERANCES[name] for name, mine, peers in measures
            ),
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
