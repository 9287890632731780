"""The one adapter to umap-learn."""

import numpy as np
from umap import UMAP

from dimred_core.methods.maps import Watcher
from dimred_core.methods.neighbors import Neighbors


def lay_out(neighbors: Neighbors, min_dist: float, k: int, seed: int, watch: Watcher) -> np.ndarray:
    count = len(neighbors.indices)
    indices = np.column_stack([np.arange(count, dtype=np.int32), neighbors.indices])
    distances = np.pad(neighbors.distances, ((0, 0), (1, 0)))
    points = UMAP(
        indices.shape[1],
        k,
        min_dist=min_dist,
        init="random",
        random_state=seed,
        precomputed_knn=(indices, distances),
        compatibility_layout=False,
    ).fit_transform(distances)
    watch(1.0, lambda: points)
    return points
