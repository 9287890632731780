"""The neighbour search."""

import numpy as np
from sklearn.neighbors import NearestNeighbors


def search(
    queries: np.ndarray | None, values: np.ndarray, k: int, manhattan: bool
) -> tuple[np.ndarray, np.ndarray]:
    if k == 0:
        return np.empty((len(values), 0), np.int32), np.empty((len(values), 0), np.float32)
    index = NearestNeighbors(n_neighbors=k, p=1 if manhattan else 2).fit(values)
    distances, indices = index.kneighbors(queries)
    return indices.astype(np.int32), distances.astype(np.float32)
