"""How faithful a picture is to the table that it came from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared, prepare
from dimred_core.methods.map_space import map_space, space_neighbors
from dimred_core.methods.neighbors import METRICS, directions, nearest, row_blocks
from dimred_core.methods.result import Result
from dimred_core.work import progress

NEIGHBORS = 15
MOST_ROWS_SCORED = 250_000  # past this, no row-by-row score is made

_RANKED_PAIRS = 3_000_000  # ranking one row's distances to all others is the costly part
_FEWEST_RANKED_ROWS = 200
_DISTANCE_PAIRS = 20_000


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
    return np.unique(space.positions, return_index=True)[1][found]


@stage
def measure_fidelity(prepared: Prepared, result: Result) -> Fidelity | None:
    """Score all of the result's dimensions. None for a matrix, or for under four distinct rows."""
    if prepared.matrix:
        return None
    prepared, metric = _without_gaps(prepared), metric_of(result)
    space = map_space(prepared, metric)
    distinct = np.unique(space.positions, return_index=True)[1]
    count, points = len(distinct), result.points[distinct]
    if count < 4:
        return None
    k = neighborhood_size(count)
    # The search may run on leading components, but the verdict is about the table itself.
    is_reduced = space.projection.axes is not None and isinstance(prepared.values, np.ndarray)
    original = _at_full_width(prepared.values, distinct, metric) if is_reduced else space.values

    progress(0.1, "Checking the picture")
    rng = np.random.default_rng(0)
    sample = rng.permutation(count)[: max(_FEWEST_RANKED_ROWS, _RANKED_PAIRS // count)]
    kept, trustworthiness, continuity = _rank_scores(original, points, sample, k, space.metric)
    by_row = None
    if count <= MOST_ROWS_SCORED:
        near = space_neighbors(prepared, metric, k).indices
        by_row = shared_share(near, nearest(points, k).indices)
    from_search = by_row is not None and not is_reduced
    return Fidelity(
        k=k,
        neighbors_kept=float(by_row.mean()) if by_row is not None and from_search else kept,
        neighbors_by_chance=k / (count - 1),
        trustworthiness=trustworthiness,
        continuity=continuity,
        distances_kept=_distances_kept(original, points, space.metric, rng),
        by_row=None if by_row is None else by_row[space.positions],
        distinct_rows=count,
        ranked_rows=len(sample),
        kept_from_sample=not from_search and len(sample) < count,
    )


def metric_of(result: Result) -> str:
    metric = getattr(result.settings, "metric", "")
    return metric if metric in METRICS else "euclidean"


def _without_gaps(prepared: Prepared) -> Prepared:
    if prepared.preparation.missing != "pairwise":
        return prepared
    return prepare(prepared.table, replace(prepared.preparation, missing="median"), prepared.rows)


def _at_full_width(values: np.ndarray, rows: np.ndarray, metric: str) -> np.ndarray:
    values = values if len(rows) == len(values) else values[rows]
    return directions(values) if metric == "cosine" else values


def _rank_scores(
    original: np.ndarray, points: np.ndarray, sample: np.ndarray, k: int, metric: str
) -> tuple[float, float, float]:
    """Neighbours kept, and Venna and Kaski's trustworthiness and continuity, for sampled rows."""
    count, kept, intruding, missing = len(points), 0.0, 0, 0
    for rows in np.array_split(sample, 1 + len(sample) * count // 20_000_000):
        progress(0.3, "Checking the picture")
        in_table = _distances_from(original, rows, metric)
        on_map = _distances_from(points, rows, "euclidean")
        for table_line, map_line in zip(in_table, on_map, strict=True):
            sorted_table, sorted_map = np.sort(table_line), np.sort(map_line)
            true = np.flatnonzero(table_line <= sorted_table[k - 1])[:k]
            seen = np.flatnonzero(map_line <= sorted_map[k - 1])[:k]
            ranks_of_seen = sorted_table.searchsorted(table_line[seen]) + 1
            kept += np.count_nonzero(ranks_of_seen <= k) / k
            intruding += np.maximum(ranks_of_seen - k, 0).sum()
            missing += np.maximum(sorted_map.searchsorted(map_line[true]) + 1 - k, 0).sum()
    worst = len(sample) * k * (2 * count - 3 * k - 1) / 2
    return kept / len(sample), float(1 - intruding / worst), float(1 - missing / worst)


def _distances_from(values: np.ndarray, rows: np.ndarray, metric: str) -> np.ndarray:
    """Numbers in the order of each row's distances to all rows, with itself last."""
    from scipy.spatial.distance import cdist

    center = values[rows].mean(axis=0, dtype=float)
    queries = values[rows] - center
    scale = np.abs(queries).max() or 1.0
    distances = np.empty((len(rows), len(values)), np.float32)
    for block in row_blocks(values):
        others = (values[block] - center) / scale
        if metric == "manhattan" or values.shape[1] <= 3:
            kind = "cityblock" if metric == "manhattan" else "sqeuclidean"
            distances[:, block] = cdist(queries / scale, others, kind)
        else:
            products = (queries * (-2 / scale)) @ others.T
            products += np.einsum("ij,ij->i", others, others)
            distances[:, block] = products + ((queries / scale) ** 2).sum(axis=1)[:, None]
    distances[np.arange(len(rows)), rows] = np.inf
    return distances


def _distances_kept(original: np.ndarray, points: np.ndarray, metric: str, rng: Any) -> float:
    first = rng.integers(len(points), size=_DISTANCE_PAIRS)
    second = (first + rng.integers(1, len(points), size=_DISTANCE_PAIRS)) % len(points)

    def ranks(values: np.ndarray, order: int) -> np.ndarray:
        pairs = zip(np.array_split(first, 10), np.array_split(second, 10), strict=True)
        lengths = np.concatenate(
            [np.linalg.norm(values[a] - values[b], order, 1) for a, b in pairs]
        )
        return np.sort(lengths).searchsorted(lengths)

    both = ranks(original, 1 if metric == "manhattan" else 2), ranks(points, 2)
    return float(np.corrcoef(*both)[0, 1]) if all(np.ptp(side) for side in both) else 0.0
