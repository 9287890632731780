"""The t-SNE optimiser."""

import numba
import numpy as np
from scipy import sparse

from dimred_core.methods.maps import Watcher
from dimred_core.methods.neighbors import Neighbors


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _gradient(points, indptr, indices, weights, exaggeration):
    x, y, z = points[0], points[1], points[2]
    pull, push, total, one = np.zeros_like(points), np.zeros_like(points), 0.0, np.float32(1)
    for i in range(len(x)):
        a = b = c = s = np.float32(0)
        for j in range(len(x)):
            u, v, t = x[i] - x[j], y[i] - y[j], z[i] - z[j]
            w = one / (one + u * u + v * v + t * t)
            s += w
            a += w * w * u
            b += w * w * v
            c += w * w * t
        push[0, i], push[1, i], push[2, i] = a, b, c
        total += s - 1
        a = b = c = np.float32(0)
        for e in range(indptr[i], indptr[i + 1]):
            m = indices[e]
            u, v, t = x[i] - x[m], y[i] - y[m], z[i] - z[m]
            w = weights[e] / (one + u * u + v * v + t * t)
            a += w * u
            b += w * v
            c += w * t
        pull[0, i], pull[1, i], pull[2, i] = a, b, c
    return pull * np.float32(exaggeration) - push / np.float32(total)


def lay_out(
    neighbors: Neighbors, perplexity: float, k: int, seed: int, watch: Watcher
) -> np.ndarray:
    from sklearn.manifold._utils import _binary_search_perplexity

    n, width = neighbors.indices.shape
    p = _binary_search_perplexity(np.ascontiguousarray(neighbors.distances**2), perplexity, 0)
    graph = sparse.csr_array(
        (p.ravel(), neighbors.indices.ravel(), np.arange(n + 1) * width), (n, n)
    )
    graph = ((graph + graph.T) / (2 * n)).astype(np.float32)
    points = np.zeros((3, n), np.float32)
    points[:k] = np.random.default_rng(seed).normal(0, 1e-4, (k, n))
    speed, gains = np.zeros_like(points), np.ones_like(points)
    for step in range(375):
        exaggeration = float(np.interp(step, [75, 100], [12, 1]))
        gradient = _gradient(
            points, graph.indptr, graph.indices.astype(np.uint32), graph.data, exaggeration
        )
        gains = np.maximum(np.where(gradient * speed < 0, gains + 0.2, gains * 0.8), 0.01)
        speed = np.clip(0.8 * speed - n / exaggeration * gains * gradient, -5, 5)
        points += speed
        watch(step / 375, lambda: points[:k].T)
    return points[:k].T.copy()
