"""How faithful a picture is to the table that it came from."""

from dataclasses import dataclass, replace

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.large_tables import row_blocks
from dimred_core.methods.map_space import map_space, space_neighbors
from dimred_core.methods.neighbors import METRICS, nearest
from dimred_core.methods.proximity.distances import Ruler, fit_ruler
from dimred_core.methods.result import Result
from dimred_core.work import progress, thread_map

NEIGHBORS = 15
MOST_ROWS_SCORED = 250_000  # past this, no row-by-row score is made

_RANKED_PAIRS = 3_000_000  # ranking one row's distances to all others is the costly part
_FEWEST_RANKED_ROWS = 200
_DISTANCE_PAIRS = 20_000
_CELLS_AT_ONCE = 5_000_000


@dataclass(frozen=True, eq=False)
class Fidelity:
    k: int
    neighbors_kept: float
    neighbors_by_chance: float
    trustworthiness: float
    continuity: float
    distances_kept: float  # rank correlation of distances between random pairs
    by_row: np.ndarray | None  # share kept, for each prepared row
    distinct_rows: int
    ranked_rows: int  # the sample behind trustworthiness and continuity
    kept_from_sample: bool


def neighborhood_size(rows: int) -> int:
    """15, or fewer where 15 rows would be most of the table."""
    return max(1, min(NEIGHBORS, (rows - 1) // 3))


def shared_share(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each line, the share of the first list of neighbours that is in the second."""
    merged = np.sort(np.hstack([first, second]), axis=1)
    return (merged[:, 1:] == merged[:, :-1]).sum(axis=1) / first.shape[1]


def true_neighbors(prepared: Prepared, result: Result, position: int) -> np.ndarray:
    """Positions of the rows that are nearest to one row in the table, nearest first."""
    prepared, metric = _without_gaps(prepared), metric_of(result)
    space = map_space(prepared, metric)
    found = space_neighbors(prepared, metric, NEIGHBORS).indices[space.positions[position]]
    return space.first_rows[found]


def flat_view(result: Result) -> Result:
    """Only what a flat picture shows of a result, to be scored."""
    if result.points.shape[1] <= 2:
        return result
    return replace(result, points=result.points[:, :2], cache_key=f"{result.cache_key} flat")


@stage
def measure_fidelity(prepared: Prepared, result: Result) -> Fidelity | None:
    """Score all of the result's dimensions. None for a matrix, or for under four distinct rows."""
    if prepared.matrix:
        return None
    prepared, metric = _without_gaps(prepared), metric_of(result)
    space = map_space(prepared, metric)
    distinct = space.first_rows
    count, points = len(distinct), result.points[distinct]
    if count < 4:
        return None
    k = neighborhood_size(count)
    own_metric = getattr(result.settings, "metric", metric)
    # The search may run on leading components, but the verdict is about the table itself.
    is_reduced = space.projection.axes is not None and isinstance(prepared.values, np.ndarray)
    is_searched = own_metric == metric and not is_reduced
    ruler, original = Ruler(space.metric, np.ones(1), np.zeros(1)), space.values
    if not is_searched:
        ruler = fit_ruler(prepared, own_metric)[0]
        original = ruler.convert(prepared.values)
        if not np.array_equal(distinct, np.arange(len(original))):
            original = original[distinct]

    sample = sample_rows(count, max(_FEWEST_RANKED_ROWS, _RANKED_PAIRS // count), seed=0)
    kept, trustworthiness, continuity, distances = _rank_scores(ruler, original, points, sample, k)
    by_row = kept if len(sample) == count else None
    if by_row is None and own_metric == metric and count <= MOST_ROWS_SCORED:
        on_map = nearest(points, k, quick=space.is_searched_quickly(k))
        by_row = shared_share(space_neighbors(prepared, metric, k).indices, on_map.indices)
        kept = by_row if is_searched else kept
    return Fidelity(
        k=k,
        neighbors_kept=float(kept.mean()),
        neighbors_by_chance=k / (count - 1),
        trustworthiness=trustworthiness,
        continuity=continuity,
        distances_kept=distances,
        by_row=None if by_row is None else by_row[space.positions],
        distinct_rows=count,
        ranked_rows=len(sample),
        kept_from_sample=len(kept) < count,
    )


def metric_of(result: Result) -> str:
    """The method's distance, or Euclidean where the neighbour search lacks that one."""
    metric = getattr(result.settings, "metric", "")
    return metric if metric in METRICS else "euclidean"


def _without_gaps(prepared: Prepared) -> Prepared:
    if prepared.preparation.missing != "pairwise":
        return prepared
    return prepare(prepared.table, replace(prepared.preparation, missing="median"), prepared.rows)


def _rank_scores(
    ruler: Ruler, original: np.ndarray, points: np.ndarray, sample: np.ndarray, k: int
) -> tuple[np.ndarray, float, float, float]:
    """Each sampled row's neighbours kept; Venna and Kaski's two scores; distances kept."""
    from scipy.spatial.distance import cdist

    count = len(points)
    shape = (len(sample), _DISTANCE_PAIRS // len(sample) + 1)
    partners = (sample[:, None] + np.random.default_rng(0).integers(1, count, shape)) % count
    lengths = np.empty((2, *shape))
    ranks_of_seen, ranks_of_true = np.empty((2, len(sample), k), int)

    def rank(run: np.ndarray) -> None:
        rows = sample[run]
        queries = np.asarray(original[rows], float)
        blocks = [
            ruler.between(queries, np.asarray(original[at], float)) for at in row_blocks(original)
        ]
        for at, in_table, on_map in zip(
            run, np.hstack(blocks), cdist(points[rows], points), strict=True
        ):
            lengths[:, at] = in_table[partners[at]], on_map[partners[at]]
            in_table[sample[at]] = on_map[sample[at]] = np.inf
            seen = np.flatnonzero(on_map <= np.partition(on_map, k - 1)[k - 1])[:k]
            sorted_table = _sorted_as_far_as(in_table, seen)
            true = np.flatnonzero(in_table <= sorted_table[k - 1])[:k]
            ranks_of_seen[at] = sorted_table.searchsorted(in_table[seen]) + 1
            ranks_of_true[at] = _sorted_as_far_as(on_map, true).searchsorted(on_map[true]) + 1

    runs = np.array_split(np.arange(len(sample)), 1 + len(sample) * count // _CELLS_AT_ONCE)
    with thread_map(len(runs) > 1) as spread:
        for done, _ in enumerate(spread(rank, runs)):
            progress(done / len(runs), "Checking the picture")
    kept = (ranks_of_seen <= k).mean(axis=1)
    intruding, missing = (np.maximum(one - k, 0).sum() for one in (ranks_of_seen, ranks_of_true))
    worst = len(sample) * k * (2 * count - 3 * k - 1) / 2
    ranks = [np.sort(line).searchsorted(line) for line in lengths.reshape(2, -1)]
    distances = float(np.corrcoef(ranks[0], ranks[1])[0, 1]) if np.ptp(ranks, axis=1).all() else 0.0
    return kept, float(1 - intruding / worst), float(1 - missing / worst), distances


def _sorted_as_far_as(distances: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Only as many as it takes to rank those rows, which on a large table is a small share."""
    return np.sort(distances[distances <= distances[rows].max()])
