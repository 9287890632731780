"""The t-SNE optimiser: a random start, an exaggerated phase in which groups form, then settling."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from operator import call

import numpy as np
from scipy import sparse

from dimred_core.methods.engines.affinities import joint_affinities
from dimred_core.methods.engines.mesh import repel_on_mesh
from dimred_core.methods.engines.tsne_kernels import attract, descend, repel
from dimred_core.methods.maps import Watcher
from dimred_core.methods.neighbors import Neighbors
from dimred_core.work import ThreadMap, thread_map

EXACT_POINTS = 1_200  # Up to here, visiting every pair is as quick as the mesh.

_START_SPREAD = 1e-4
_EXAGGERATION = 12
_EASING_STEPS = 25
# Steps are cheap on a small map, and a large one has far to spread. Other sizes are interpolated.
_SIZES = (1_200, 2_000, 5_000, 20_000, 50_000, 250_000)
_EARLY_STEPS = (75, 75, 75, 75, 75, 100)
_LATE_STEPS = (250, 200, 200, 300, 300, 375)
_LATE_RATES = (2, 2, 2, 3.5, 4, 4)
_ATTRACTING = (1.5, 1.5, 1.5, 1.5, 1, 1)  # neighbours, as a multiple of the perplexity

_THREADED_POINTS = 1_700
_PAIRS_IN_A_TASK = 2_000_000
_EDGES_IN_A_TASK = 400_000
_MOST_TASKS = 32


class Forces:
    """Works out the gradient at `points`, which the optimiser moves in place."""

    def __init__(self, affinities: sparse.csr_array, points: np.ndarray, k: int, exact: bool):
        count = points.shape[1]
        self._k = k
        self._pull, self._push = np.zeros((3, count), np.float32), np.zeros((4, count), np.float32)
        others = affinities.indices.astype(np.int32, copy=False).view(np.uint32)
        graph = (affinities.indptr.astype(np.uint64), others, affinities.data)
        self._tasks: list[Callable[[], None]] = [partial(repel_on_mesh, points, self._push)]
        if exact:
            runs = _runs(count, 2 + count**2 // _PAIRS_IN_A_TASK)
            self._tasks = [partial(repel, points, *run, self._push) for run in runs]
        runs = _runs(count, 1 + affinities.nnz // _EDGES_IN_A_TASK)
        self._tasks += [partial(attract, points, graph, k == 3, *run, self._pull) for run in runs]

    def gradient(self, exaggeration: float, spread: ThreadMap) -> np.ndarray:
        """Of the KL divergence, times rows / (4 exaggeration), so that a good step is about 1."""
        list(spread(call, self._tasks))
        share = self._push.shape[1] / float(self._push[3].sum(dtype=float))
        return self._pull[: self._k] - share / exaggeration * self._push[: self._k]


def lay_out(
    neighbors: Neighbors, perplexity: float, k: int, seed: int, watch: Watcher
) -> np.ndarray:
    count = len(neighbors.indices)
    early, late, rate, attracting = (
        np.interp(count, _SIZES, values)
        for values in (_EARLY_STEPS, _LATE_STEPS, _LATE_RATES, _ATTRACTING)
    )
    # The farther neighbours have little of the weight, but most of the cost.
    kept = None if count <= EXACT_POINTS else max(15, int(attracting * perplexity))
    affinities = joint_affinities(neighbors, perplexity, kept)
    schedule = _schedule(int(early), int(late), float(rate))
    exact = k == 3 or count <= EXACT_POINTS
    return _optimize(affinities, k, np.random.default_rng(seed), schedule, exact, watch)


def rough_layout(
    affinities: sparse.csr_array, k: int, random: np.random.Generator, watch: Watcher
) -> np.ndarray:
    """Only the broad shape of a graph, in one or two dimensions, as a start for UMAP."""
    count = affinities.shape[0]
    early = int(np.interp(count, _SIZES, _EARLY_STEPS))
    schedule = _schedule(early, 2 * _EASING_STEPS, 1.0)
    return _optimize(affinities, k, random, schedule, count <= EXACT_POINTS, watch)


def _optimize(
    affinities: sparse.csr_array,
    k: int,
    random: np.random.Generator,
    schedule: list[tuple[float, float]],
    exact: bool,
    watch: Watcher,
) -> np.ndarray:
    count = affinities.shape[0]
    points = np.zeros((3, count), np.float32)
    moving = points[:k]
    moving[:] = random.normal(0, _START_SPREAD, moving.shape)
    speeds, gains = np.zeros(moving.size, np.float32), np.ones(moving.size, np.float32)
    forces = Forces(affinities, points, k, exact)
    with thread_map(count > _THREADED_POINTS) as spread:
        for step, (exaggeration, rate) in enumerate(schedule):
            gradient = forces.gradient(exaggeration, spread)
            descend(moving.ravel(), gradient.ravel(), np.float32(rate), speeds, gains)
            if exaggeration > 1:
                _keep_apart(moving)
            watch(step / len(schedule), lambda: moving.T)
    return np.ascontiguousarray((moving - moving.mean(axis=1, keepdims=True)).T)


def _schedule(early: int, late: int, rate: float) -> list[tuple[float, float]]:
    """Each step's exaggeration and learning rate. `rate` holds once exaggeration has eased."""
    easing = np.linspace(_EXAGGERATION, 1, _EASING_STEPS, endpoint=False).tolist()
    exaggerated = [(exaggeration, 1.0) for exaggeration in [_EXAGGERATION] * early + easing]
    return exaggerated + [(1.0, rate)] * (late - _EASING_STEPS)


def _keep_apart(points: np.ndarray) -> None:
    """Exaggeration shrinks a map that has no groups, until float32 would merge its points."""
    points -= points.mean(axis=1, keepdims=True)
    if 0 < (size := float(points.max())) < _START_SPREAD:
        points *= _START_SPREAD / size


def _runs(count: int, pieces: int) -> list[tuple[int, int]]:
    return list(pairwise(np.linspace(0, count, min(pieces, _MOST_TASKS) + 1).astype(int).tolist()))
