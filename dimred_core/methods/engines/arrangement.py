"""Where a map starts: a few cells of rows, laid out so that their distances are kept.

Neighbours alone say nothing of which groups lie near each other. The seed chooses both the cells
and their random start, so seeds agree on an arrangement only if the table has one.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dimred_core.methods.engines.cells import all_tiles, costs_to, nearest_centers, train_centers
from dimred_core.methods.map_space import MapSpace
from dimred_core.methods.maps import Watcher
from dimred_core.work import thread_map

_MOST_CELLS, _FEWEST_CELLS = 128, 10
_ROWS_IN_A_CELL = 6
# From more of the rows, all seeds would find the same chance shape in a small table of noise.
_SAMPLE_SHARE, _MOST_SAMPLED = 0.15, 3_000
_ROOM = 8  # dimensions in which cells can pass each other; on a plane, most starts stay tangled
_STEPS = 30
# A small graph is soon smoothed into one shape, whatever the seed.
_SMOOTHING_SIZES, _SMOOTHING_STEPS = (1_000, 5_000), (2, 10)
_SMOOTHING_RATE = 0.8
_TAME = 0.98  # The rows beyond this share, which may be wild, have no say in the centre.
_FARTHEST = 3.2  # By rank alone, the middle row is 0.8 from the centre, and the last one 2.6.
_JITTER = 0.01  # sets the rows of a cell apart
_THREADED_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Start:
    """Rows are renumbered cell by cell, so that neighbours are near each other in memory."""

    points: np.ndarray  # float32, about 1 from the centre along each axis
    graph: sparse.csr_array  # between the points
    positions: np.ndarray  # each row's point

    def watched_by(self, watch: Watcher) -> Watcher:
        return lambda done, points: watch(done, lambda: points()[self.positions])


def arrange(space: MapSpace, graph: sparse.csr_array, k: int, random: np.random.Generator) -> Start:
    """In at most `_ROOM` dimensions. Any others hold only jitter."""
    homes, places = _place_cells(space, k, random)
    order = np.argsort(homes.astype(np.int16), kind="stable")
    positions = np.empty(len(order), np.int32)
    positions[order] = np.arange(len(order))
    graph = graph[order]
    graph = sparse.csr_array((graph.data, positions[graph.indices], graph.indptr), graph.shape)
    smooth = _smoothed(places.T.astype(np.float32).take(homes[order], axis=1), graph)
    smooth *= _radii(space.values)[order] / np.maximum(np.linalg.norm(smooth, axis=0), 1e-12)
    points = random.normal(0, _JITTER, (len(order), k)).astype(np.float32)
    points[:, :_ROOM] += smooth.T / (smooth.std() or 1)
    return Start(points, graph, positions)


def _place_cells(
    space: MapSpace, k: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's cell, and each cell's place."""
    values, manhattan = space.values, space.metric == "manhattan"
    count = int(np.clip(len(values) // _ROWS_IN_A_CELL, _FEWEST_CELLS, _MOST_CELLS))
    sampled = int(np.clip(len(values) * _SAMPLE_SHARE, count, _MOST_SAMPLED))
    sample = random.permutation(len(values))[:sampled]
    with thread_map(len(values) > _THREADED_ROWS) as spread:
        centers = train_centers(values[sample], count, manhattan, spread)
        homes, _ = nearest_centers(values, centers, manhattan, spread)
    shares = np.bincount(homes[sample], minlength=len(centers)) / len(sample)
    costs = costs_to(centers, all_tiles(centers), manhattan)[:, : len(centers)]
    wanted = _as_on_a_plane(costs, shares)
    places = _lower_stress(random.normal(size=(len(centers), _ROOM)), wanted, shares)
    axes = np.linalg.eigh((places.T * shares) @ places)[1][:, ::-1]
    return homes, _lower_stress(places @ axes[:, :k], wanted, shares)


def _smoothed(lines: np.ndarray, graph: sparse.csr_array) -> np.ndarray:
    """Each point moves toward its neighbours, so that no cell shows as a clump or a stray."""
    totals = graph.sum(axis=1)

    def smooth(line: np.ndarray) -> None:
        for _ in range(int(np.interp(len(line), _SMOOTHING_SIZES, _SMOOTHING_STEPS))):
            line += _SMOOTHING_RATE * (graph @ line / totals - line)
        line -= line.mean()

    with thread_map(lines.shape[1] > _THREADED_ROWS) as spread:
        list(spread(smooth, list(lines)))
    return lines


def _radii(values: np.ndarray) -> np.ndarray:
    """Each row's distance from the centre, as that of the same rank in a flat normal cloud.

    Among many columns, smoothing draws most rows to the centre, and leaves a tight few far out.
    Rows that really are far out, in a long tail or on an island, stay farther than their rank.
    """
    squares = np.einsum("ij,ij->i", values, values)
    is_tame = squares <= np.quantile(squares, _TAME)
    center = np.einsum("i,ij->j", is_tame / is_tame.sum(dtype=np.float32), values)
    squares += center @ center - 2 * np.einsum("ij,j->i", values, center)
    order, middle = np.argsort(squares), len(values) // 2
    true = np.sqrt(np.maximum(squares[order], 1e-30))
    ranked = _reach((np.arange(len(values), 0, -1) - 0.5) / len(values))
    outer = ranked[middle:]
    outer[:] = np.clip(true[middle:] * (outer[0] / true[middle]), outer, _FARTHEST)
    radii = np.empty(len(values), np.float32)
    radii[order] = ranked
    return radii


def _reach(farther: np.ndarray) -> np.ndarray:
    """The distance in a flat normal cloud that this share of all distances exceeds."""
    return np.sqrt(-np.log(np.clip(farther, 1e-3, 1)))


def _as_on_a_plane(costs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Distances of the same rank in a flat normal cloud.

    By the distances themselves, one wild row or far island would shrink all else to a dot.
    """
    _, ranks = np.unique(costs.ravel(), return_inverse=True)
    pairs = np.bincount(ranks, np.outer(shares, shares).ravel())
    farther = np.cumsum(pairs[::-1])[::-1] - pairs / 2
    return _reach(farther)[ranks].reshape(costs.shape)


def _lower_stress(places: np.ndarray, wanted: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """SMACOF, with each cell counted by its share of the rows."""
    weighted = wanted * shares
    np.fill_diagonal(weighted, 0)
    for _ in range(_STEPS):
        lengths = np.einsum("ij,ij->i", places, places)
        squares = lengths[:, None] + lengths - (2 * places) @ places.T
        ratios = weighted / np.sqrt(np.maximum(squares, 1e-12))
        places = ratios.sum(axis=1, keepdims=True) * places - ratios @ places
        places -= shares @ places
    return places
