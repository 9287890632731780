"""The neighbour search: rows are sorted into k-means cells, and a query visits only near cells.

A cell is passed over when geometry proves that it holds nothing nearer, so the search is exact
until there are more cells than a query may visit. That limit does not depend on k, on the other
queries or on the threads, and so neither does any answer. A quick search lowers it to what a
trial on some of the rows shows to be enough.
"""

from dataclasses import dataclass

import numpy as np

from dimred_core.cache import stage
from dimred_core.methods.engines.cells import (
    all_tiles,
    costs_to,
    nearest_centers,
    tiles_of,
    train_centers,
)
from dimred_core.methods.engines.search_kernels import NO_KEY, TILE, scan_cells
from dimred_core.snapshots import detached
from dimred_core.work import progress, thread_map

_CELL_ROWS = 256
_NO_LIMIT = np.finfo(np.float32).max
_BATCH = 384
_TRAINING_ROWS = 24  # for each cell
_THREADED_ROWS = 1_000
_LONG_SEARCH = 5e9  # cells compared; a search shorter than a blink reports no progress

_TRIAL_ROWS, _TRIAL_NEIGHBORS = 256, 30
_TRIAL_SHARE = 0.98  # of those neighbours are to be found
_FEWEST_VISITS = 5
_RANKED_CELLS = 6  # for each that may be visited


@dataclass(frozen=True, eq=False)
class _Cells:
    centers: np.ndarray
    center_tiles: np.ndarray
    homes: np.ndarray  # each row's cell
    sizes: np.ndarray
    tiles: np.ndarray
    rows: np.ndarray  # the row in each lane of each tile
    starts: np.ndarray  # each cell's first tile
    radii: np.ndarray  # as costs
    manhattan: bool


def search(
    queries: np.ndarray | None,
    values: np.ndarray,
    k: int,
    manhattan: bool,
    most_compared: int,
    fewest_compared: int,
    quick: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and distances, for float32 rows. With no queries, each row's nearest other rows.

    A query is compared with about `most_compared` rows at most. One `fewest_compared` for
    every k below it keeps their answers alike.
    """
    # New rows arrive in chunks, each of which would sort the same rows again.
    cells = (_sort_into_cells if queries is None else stage(_sort_into_cells))(values, manhattan)
    asking = values if queries is None else queries
    indices = np.empty((len(asking), k), np.int32)
    distances = np.empty((len(asking), k), np.float32)
    if not indices.size:
        return indices, distances
    visits = most_compared // _CELL_ROWS
    if quick:
        visits = min(visits, _visits_needed(values, cells, visits))

    def answer(batch: np.ndarray) -> None:
        selves = batch if queries is None else np.full(len(batch), -1)
        keys = _smallest_keys(asking[batch], selves, cells, k, visits, max(k, fewest_compared))
        costs = (keys >> 32).astype(np.int32).view(np.float32)
        indices[batch], distances[batch] = keys, costs if manhattan else np.sqrt(costs)

    with thread_map(len(asking) > _THREADED_ROWS) as spread:
        homes = cells.homes
        if queries is not None:
            homes, _ = nearest_centers(queries, cells.centers, manhattan, spread)
        batches, is_long = _batches(homes), len(asking) * values.size > _LONG_SEARCH
        for done, _ in enumerate(spread(answer, batches)):
            if is_long and done % (len(batches) // 200 + 2) == 0:
                progress(done / len(batches), "Finding neighbours")
    return indices, distances


def _visits_needed(values: np.ndarray, cells: _Cells, most_visits: int) -> int:
    """How far down its list of cells a row must go to meet nearly all of its neighbours."""
    rows = np.random.default_rng(0).permutation(len(values))[:_TRIAL_ROWS]
    k = _TRIAL_NEIGHBORS
    found = _smallest_keys(values[rows], rows, cells, k, most_visits, k).astype(np.int32)
    reach = costs_to(values[rows], cells.center_tiles, cells.manhattan)
    reached = np.take_along_axis(reach, cells.homes[found], axis=1)
    places = [np.sort(line).searchsorted(own) for line, own in zip(reach, reached, strict=True)]
    return max(_FEWEST_VISITS, int(np.quantile(places, _TRIAL_SHARE, method="higher")))


def _batches(homes: np.ndarray) -> list[np.ndarray]:
    """Runs of queries that share a nearest cell."""
    by_home = np.split(np.argsort(homes, kind="stable"), np.cumsum(np.bincount(homes)))
    return [run[at : at + _BATCH] for run in by_home for at in range(0, len(run), _BATCH)]


def _smallest_keys(
    queries: np.ndarray, selves: np.ndarray, cells: _Cells, k: int, most_visits: int, fewest: int
) -> np.ndarray:
    count = len(cells.centers)
    reach = costs_to(queries, cells.center_tiles, cells.manhattan)
    home = reach[0, :count].argmin()
    from_home = costs_to(cells.centers[[home]], cells.center_tiles, cells.manhattan)[0]
    farthest = np.full(len(queries), _NO_LIMIT)
    order = np.argsort(from_home[:count], kind="stable")
    if count > most_visits:
        # Ranking only the cells near home can only lengthen a visit, and is far quicker.
        ranked = reach.take(order[: _RANKED_CELLS * most_visits], axis=1)
        ranked.partition(most_visits)
        farthest = ranked[:, most_visits].copy()
        # So many cells may hold too few rows.
        if fewest >= np.sort(cells.sizes)[: most_visits + 1].sum():
            farthest[(reach[:, :count] <= farthest[:, None]) @ cells.sizes <= fewest] = _NO_LIMIT
        order = order[np.any(reach <= farthest[:, None], axis=0)[order]]
    keys = np.empty((len(queries), 2 * k + 2 * TILE - 32), np.int64)
    pair = np.empty((2, TILE), np.float32)
    counts, visitors = np.zeros((2, len(queries)), np.int64)
    limits = np.full(len(queries), NO_KEY >> 32, np.int32)
    scan_cells(
        queries,
        selves,
        (cells.tiles, cells.rows, cells.starts, cells.radii),
        (order, from_home, reach, farthest),
        cells.manhattan,
        k,
        (pair, pair.view(np.int32), counts, limits.view(np.float32), limits, visitors),
        keys,
    )
    return np.sort(keys[:, : counts.max()])[:, :k]


def _sort_into_cells(values: np.ndarray, manhattan: bool) -> _Cells:
    with thread_map(len(values) > 10 * _THREADED_ROWS) as spread:
        count = max(1, len(values) // _CELL_ROWS)
        sample = values[np.random.default_rng(0).permutation(len(values))[: count * _TRAINING_ROWS]]
        centers = train_centers(sample, count, manhattan, spread)
        homes, costs = nearest_centers(values, centers, manhattan, spread)
    used, homes, sizes = np.unique(homes, return_inverse=True, return_counts=True)
    order, firsts = np.argsort(homes, kind="stable"), np.cumsum(sizes) - sizes
    starts = np.append(0, np.cumsum(-(-sizes // TILE)))
    rows = np.full(starts[-1] * TILE, -1, np.int32)
    rows[np.arange(len(values)) + np.repeat(starts[:-1] * TILE - firsts, sizes)] = order
    rows = rows.reshape(-1, TILE)
    radii = np.maximum.reduceat(costs[order], firsts)
    centers = centers[used]
    tiles = tiles_of(values, rows)
    made = _Cells(centers, all_tiles(centers), homes, sizes, tiles, rows, starts, radii, manhattan)
    return detached(made)  # Read-only, cached or not: numba would compile again for each kind.
