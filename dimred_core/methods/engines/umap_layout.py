"""The one adapter to umap-learn: its graph and its optimiser, on our neighbours and our start."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from scipy import sparse
from umap.layouts import optimize_layout_euclidean
from umap.umap_ import find_ab_params, fuzzy_simplicial_set, make_epochs_per_sample

from dimred_core.methods.engines.arrangement import arrange
from dimred_core.methods.engines.tsne_layout import rough_layout
from dimred_core.methods.map_space import MapSpace
from dimred_core.methods.maps import Watcher
from dimred_core.methods.neighbors import Neighbors
from dimred_core.work import threads

_START_SHARE = 0.15  # of the progress
# Sizes between these take values in between.
_SIZES = (200, 1_000, 2_000, 5_000, 10_000, 20_000, 200_000)
_EPOCHS = (500, 250, 220, 130, 70, 55, 55)
_START_SPREADS = (4, 4, 4, 5, 6, 7, 7)  # Wider keeps more neighbours, and less of the arrangement.
_AVERAGED_EPOCHS = 15
_THREADED_POINTS = 500

_one_at_a_time = threading.Lock()
_curve = lru_cache(find_ab_params)


class _EachEpoch(list[int]):
    """umap-learn has no callback, but after each epoch it asks this list if a copy is wanted."""

    def __init__(self, epochs: int, report: Callable[[Any], None]) -> None:
        super().__init__([epochs])
        self._report = report

    def __contains__(self, epoch: object) -> bool:
        self._report(epoch)
        return False


def lay_out(
    space: MapSpace, neighbors: Neighbors, min_dist: float, k: int, seed: int, watch: Watcher
) -> np.ndarray:
    count = len(neighbors.indices)
    epochs = int(np.interp(count, _SIZES, _EPOCHS))
    random = np.random.default_rng([seed, 1])  # not the start that t-SNE has for this seed
    with _numba_threads(threads() if count > _THREADED_POINTS else 1):
        start = arrange(space, _fuzzy_graph(neighbors, epochs), k, random)
        points, graph, total = start.points, start.graph, np.zeros_like(start.points)
        watch = start.watched_by(watch)
        _untangle(points, graph, lambda done, so_far: watch(done * _START_SHARE, so_far))

        def after_epoch(epoch: int) -> None:
            if (summed := epoch + 1 - (epochs - _AVERAGED_EPOCHS)) > 0:
                np.add(total, points, out=total)
            done = _START_SHARE + epoch / epochs * (1 - _START_SHARE)
            watch(done, lambda: total / summed if summed > 0 else points)

        a, b = _curve(1.0, min_dist)
        optimize_layout_euclidean(
            head_embedding=points,
            tail_embedding=points,
            head=None,
            tail=None,
            n_epochs=_EachEpoch(epochs, after_epoch),
            n_vertices=count,
            epochs_per_sample=make_epochs_per_sample(graph.data, epochs),
            a=a,
            b=b,
            rng_state=None,
            csr_indptr=graph.indptr,
            csr_indices=graph.indices,
            csr_data=graph.data,
            optimizer="adam",  # what compatibility_layout=False selects
            good_initialization=True,
            random_state=np.random.RandomState(seed),
        )
    # Steps never shrink to nothing, so each point trembles by more than its neighbours are apart.
    return (total / _AVERAGED_EPOCHS)[start.positions]


def _fuzzy_graph(neighbors: Neighbors, epochs: int) -> sparse.csr_matrix:
    count, others = neighbors.indices.shape
    indices = np.column_stack([np.arange(count, dtype=np.int32), neighbors.indices])
    distances = np.pad(neighbors.distances, ((0, 0), (1, 0)))
    graph = fuzzy_simplicial_set(
        distances,
        others + 1,
        random_state=None,
        metric="precomputed",
        knn_indices=indices,
        knn_dists=distances,
        compatibility_layout=False,
    )[0]
    graph.data[graph.data < 1 / epochs] = 0  # too weak ever to be sampled
    graph.eliminate_zeros()
    return graph


def _untangle(points: np.ndarray, graph: sparse.csr_array, watch: Watcher) -> None:
    """Spread each cell's rows along UMAP's own graph, which epochs would take far longer to do.

    umap-learn's start is not used: it is anchored to PCA, so its seeds agree whatever the data.
    """
    flat = rough_layout(graph * np.float32(len(points) / graph.sum()), points[:, :2], watch)
    points[:, :2] = flat * (points[:, :2].std() / (flat.std() or 1))
    points *= np.interp(len(points), _SIZES, _START_SPREADS) / points[:, :2].std()


@contextmanager
def _numba_threads(count: int) -> Iterator[None]:
    before = numba.get_num_threads()  # This starts numba's pool, and counts for this thread only.
    numba.set_num_threads(min(count, numba.config.NUMBA_NUM_THREADS))  # type: ignore[attr-defined]
    try:
        # Without OpenMP or TBB, numba aborts the process if two threads enter its pool.
        with _one_at_a_time if numba.threading_layer() == "workqueue" else nullcontext():
            yield
    finally:
        numba.set_num_threads(before)
