"""The t-SNE optimiser: from an arrangement, groups form under exaggeration, and then settle."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from operator import call
from typing import NamedTuple

import numpy as np
from scipy import sparse

from dimred_core.methods.engines.affinities import joint_affinities
from dimred_core.methods.engines.arrangement import arrange
from dimred_core.methods.engines.mesh import COARSE_CELL, FINE_CELL, repel_on_mesh
from dimred_core.methods.engines.tsne_kernels import attract, descend, repel
from dimred_core.methods.map_space import MapSpace
from dimred_core.methods.maps import FEW_ROWS, Watcher
from dimred_core.methods.neighbors import Neighbors
from dimred_core.work import ThreadMap, thread_map

_EARLY_STEPS, _EASING_STEPS = 10, 25
_EARLY_RATE = 1.5
_FREE_STEPS = 30  # the last ones, which follow t-SNE's own gradient alone
_FINE_STEPS = 15
# Steps are cheap on a small map, and a large one has far to spread. Other sizes are interpolated.
_SIZES = (300, 1_000, 2_000, 5_000, 20_000, 250_000)
_EXAGGERATIONS = (2, 2, 3, 4, 4, 4)  # More would bring a small table's seeds to one shape.
_LATE_STEPS = (200, 80, 65, 65, 70, 100)
_LATE_RATES = (2, 2, 2, 3, 3, 3)
_MOST_GROWTH = (0.005, 0.005, 0.007, 0.01, 0.017, 0.025)  # in a step
_ATTRACTING = (1.2, 1.2, 1.2, 1.2, 1, 1)  # neighbours, as a multiple of the perplexity
_UNFOLDING_STEPS = (0, 80, 110, 35, 10, 0)
# Where few neighbours are mutual, they say little of the arrangement, so the start is held more
# firmly. Elsewhere that would tear groups that are joined. Where most are, the rows lie along
# strands or sheets, which are slow to unfold.
_MUTUAL_SHARES = (0.4, 0.55, 0.7, 0.78)
_HOLDS = (0.15, 0.05, 0.05, 0.05)
_UNFOLDING_SHARES = (0, 0, 0, 1)

_ROUGH_STEPS = (130, 130, 130, 90, 40, 40)
_ROUGH_EXAGGERATIONS = (2, 2, 3, 3, 3, 3)
_ROUGH_HOLD = 0.25

_THREADED_POINTS = 1_700
_PAIRS_IN_A_TASK = 2_000_000
_EDGES_IN_A_TASK = 400_000
_MOST_TASKS = 32


class _Step(NamedTuple):
    exaggeration: float
    rate: float
    hold: float = 0.0  # to the arrangement
    most_growth: float = 0.0
    cell: float = COARSE_CELL


class Forces:
    """Works out `pull` and `push` at `points`, which the optimiser moves in place."""

    def __init__(self, affinities: sparse.csr_array, points: np.ndarray, k: int, exact: bool):
        count = points.shape[1]
        self.pull, self.push = np.zeros((3, count), np.float32), np.zeros((4, count), np.float32)
        others = affinities.indices.astype(np.int32, copy=False).view(np.uint32)
        graph = (affinities.indptr.astype(np.uint64), others, affinities.data)
        runs = _runs(count, 1 + affinities.nnz // _EDGES_IN_A_TASK)
        self._tasks: list[Callable[[], None]] = [
            partial(attract, points, graph, k == 3, *run, self.pull) for run in runs
        ]
        if exact:
            runs = _runs(count, 2 + count**2 // _PAIRS_IN_A_TASK)
            self._tasks += [partial(repel, points, *run, self.push) for run in runs]
        self._mesh = None if exact else partial(repel_on_mesh, points, self.push)

    def update(self, cell: float, spread: ThreadMap) -> float:
        """Returns the share for which pull - share * push is the KL gradient, times rows / 4."""
        on_mesh = [partial(self._mesh, cell)] if self._mesh else []
        list(spread(call, on_mesh + self._tasks))
        return self.push.shape[1] / float(self.push[3].sum(dtype=float))


def lay_out(
    space: MapSpace, neighbors: Neighbors, perplexity: float, k: int, seed: int, watch: Watcher
) -> np.ndarray:
    count, width = neighbors.indices.shape
    # The farther neighbours have little of the weight, but most of the cost.
    attracting = max(15, int(_by_size(count, _ATTRACTING) * perplexity))
    kept = width if count <= FEW_ROWS else min(width, attracting)
    random = np.random.default_rng(seed)
    start = arrange(space, joint_affinities(neighbors, perplexity, kept), k, random)
    schedule = _schedule(count, mutual=2 - start.graph.nnz / (count * kept))
    points = _optimize(start.graph, start.points, schedule, start.watched_by(watch))
    return points[start.positions]


def rough_layout(affinities: sparse.csr_array, start: np.ndarray, watch: Watcher) -> np.ndarray:
    """Only the broad shape of a graph, in one or two dimensions, as a start for UMAP."""
    step = _Step(_by_size(len(start), _ROUGH_EXAGGERATIONS), _EARLY_RATE, _ROUGH_HOLD)
    return _optimize(affinities, start, [step] * int(_by_size(len(start), _ROUGH_STEPS)), watch)


def _optimize(
    affinities: sparse.csr_array, start: np.ndarray, schedule: list[_Step], watch: Watcher
) -> np.ndarray:
    count, k = start.shape
    points = np.zeros((3, count), np.float32)
    moving = points[:k]
    moving[:] = start.T
    # A row that is a neighbour of very many would overshoot, and be flung out of the map.
    agility = np.tile(1 / np.maximum(affinities.sum(axis=1), 1), k)
    state = (np.zeros_like(agility), np.ones_like(agility), agility)
    forces = Forces(affinities, points, k, exact=k == 3 or count <= FEW_ROWS)
    acting = (forces.pull[:k].ravel(), forces.push[:k].ravel(), moving.flatten())
    with thread_map(count > _THREADED_POINTS) as spread:
        for done, step in enumerate(schedule):
            repulsion = forces.update(step.cell, spread) / step.exaggeration
            strengths = (repulsion, step.rate, step.hold, step.most_growth)
            descend(moving.ravel(), acting, strengths, state)
            watch(done / len(schedule), lambda: moving.T)
    return np.ascontiguousarray((moving - moving.mean(axis=1, keepdims=True)).T)


def _schedule(count: int, mutual: float) -> list[_Step]:
    first, late, rate, growth = (
        _by_size(count, values)
        for values in (_EXAGGERATIONS, _LATE_STEPS, _LATE_RATES, _MOST_GROWTH)
    )
    hold = float(np.interp(mutual, _MUTUAL_SHARES, _HOLDS))
    more = np.interp(mutual, _MUTUAL_SHARES, _UNFOLDING_SHARES) * _by_size(count, _UNFOLDING_STEPS)
    easing = np.geomspace(first, 1, _EASING_STEPS, endpoint=False).tolist()
    return [
        *(_Step(one, _EARLY_RATE, hold) for one in [first] * _EARLY_STEPS + easing),
        *[_Step(1.0, rate, hold, growth)] * (int(late + 0.7 * more) - _FREE_STEPS),
        *[_Step(1.0, rate, most_growth=growth)] * (_FREE_STEPS - _FINE_STEPS),
        *[_Step(1.0, rate, cell=FINE_CELL)] * (_FINE_STEPS + int(0.3 * more)),
    ]


def _by_size(count: int, values: tuple[float, ...]) -> float:
    return float(np.interp(count, _SIZES, values))


def _runs(count: int, pieces: int) -> list[tuple[int, int]]:
    return list(pairwise(np.linspace(0, count, min(pieces, _MOST_TASKS) + 1).astype(int).tolist()))
