"""The neighbour search: rows are sorted into k-means cells, and a query visits only near cells.

A cell is passed over when geometry proves that it holds nothing nearer, so the search is exact
until there are more cells than a query may visit. That limit does not depend on k, on the other
queries or on the threads, and so neither does any answer.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from dimred_core.cache import stage
from dimred_core.methods.engines.search_kernels import NO_KEY, TILE, fill_costs, scan_cells
from dimred_core.snapshots import detached
from dimred_core.work import ThreadMap, progress, thread_map

_CELL_ROWS = 256
_NO_LIMIT = np.finfo(np.float32).max
_BATCH = 384
_TRAINING_ROWS = 24  # for each cell
_TRAINING_ROUNDS = 3
_THREADED_ROWS = 1_000
_LONG_SEARCH = 5e9  # cells compared; a search shorter than a blink reports no progress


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
    queries: np.ndarray | None, values: np.ndarray, k: int, manhattan: bool, most_compared: int
) -> tuple[np.ndarray, np.ndarray]:
    """Indices and distances, for float32 rows. With no queries, each row's nearest other rows.

    A query is compared with about `most_compared` rows at most.
    """
    # New rows arrive in chunks, each of which would sort the same rows again.
    cells = (_sort_into_cells if queries is None else stage(_sort_into_cells))(values, manhattan)
    asking = values if queries is None else queries
    indices = np.empty((len(asking), k), np.int32)
    distances = np.empty((len(asking), k), np.float32)
    if not indices.size:
        return indices, distances

    def answer(batch: np.ndarray) -> None:
        selves = batch if queries is None else np.full(len(batch), -1)
        keys = _smallest_keys(asking[batch], selves, cells, k, most_compared // _CELL_ROWS)
        costs = (keys >> 32).astype(np.int32).view(np.float32)
        indices[batch], distances[batch] = keys, costs if manhattan else np.sqrt(costs)

    with thread_map(len(asking) > _THREADED_ROWS) as spread:
        homes = cells.homes
        if queries is not None:
            homes, _ = _nearest_centers(queries, cells.centers, manhattan, spread)
        batches, is_long = _batches(homes), len(asking) * values.size > _LONG_SEARCH
        for done, _ in enumerate(spread(answer, batches)):
            if is_long and done % (len(batches) // 200 + 2) == 0:
                progress(done / len(batches), "Finding neighbours")
    return indices, distances


def _batches(homes: np.ndarray) -> list[np.ndarray]:
    """Runs of queries that share a nearest cell."""
    by_home = np.split(np.argsort(homes, kind="stable"), np.cumsum(np.bincount(homes)))
    return [run[at : at + _BATCH] for run in by_home for at in range(0, len(run), _BATCH)]


def _smallest_keys(
    queries: np.ndarray, selves: np.ndarray, cells: _Cells, k: int, most_visits: int
) -> np.ndarray:
    count = len(cells.centers)
    reach = _costs(queries, cells.center_tiles, cells.manhattan)
    home = reach[0, :count].argmin()
    from_home = _costs(cells.centers[[home]], cells.center_tiles, cells.manhattan)[0]
    farthest = np.full(len(queries), _NO_LIMIT)
    order = np.argsort(from_home[:count], kind="stable")
    if count > most_visits:
        farthest = np.partition(reach[:, :count], most_visits)[:, most_visits].copy()
        if k >= most_visits:  # So many cells may then hold too few rows.
            farthest[(reach[:, :count] <= farthest[:, None]) @ cells.sizes <= k] = _NO_LIMIT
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
        centers = _train_centers(values, manhattan, spread)
        homes, costs = _nearest_centers(values, centers, manhattan, spread)
    used, homes, sizes = np.unique(homes, return_inverse=True, return_counts=True)
    order, firsts = np.argsort(homes, kind="stable"), np.cumsum(sizes) - sizes
    starts = np.append(0, np.cumsum(-(-sizes // TILE)))
    rows = np.full(starts[-1] * TILE, -1, np.int32)
    rows[np.arange(len(values)) + np.repeat(starts[:-1] * TILE - firsts, sizes)] = order
    rows = rows.reshape(-1, TILE)
    radii = np.maximum.reduceat(costs[order], firsts)
    centers = centers[used]
    tiles = _tiles(values, rows)
    made = _Cells(centers, _all_tiles(centers), homes, sizes, tiles, rows, starts, radii, manhattan)
    return detached(made)  # Read-only, cached or not: numba would compile again for each kind.


def _train_centers(values: np.ndarray, manhattan: bool, spread: ThreadMap) -> np.ndarray:
    count = max(1, len(values) // _CELL_ROWS)
    sample = values[np.random.default_rng(0).permutation(len(values))[: count * _TRAINING_ROWS]]
    centers = sample[:count]
    for _ in range(_TRAINING_ROUNDS if count > 1 else 0):
        homes, _ = _nearest_centers(sample, centers, manhattan, spread)
        order = np.argsort(homes, kind="stable")
        _, firsts, sizes = np.unique(homes[order], return_index=True, return_counts=True)
        centers = (np.add.reduceat(sample[order], firsts) / sizes[:, None]).astype(np.float32)
    return centers


def _nearest_centers(
    values: np.ndarray, centers: np.ndarray, manhattan: bool, spread: ThreadMap
) -> tuple[np.ndarray, np.ndarray]:
    measure = partial(_costs, tiles=_all_tiles(centers), manhattan=manhattan)
    homes, lowest = np.empty(len(values), np.int64), np.empty(len(values), np.float32)
    size = max(64, 2**17 // max(len(centers), TILE))

    def assign(start: int) -> None:
        rows = slice(start, start + size)
        costs = measure(values[rows])
        homes[rows] = costs.argmin(axis=1)
        lowest[rows] = costs[np.arange(len(costs)), homes[rows]]

    for done, _ in enumerate(spread(assign, range(0, len(values), size))):
        if done % 256 == 255:
            progress(0, "Finding neighbours")
    return homes, lowest


def _costs(queries: np.ndarray, tiles: np.ndarray, manhattan: bool) -> np.ndarray:
    costs = np.empty((len(queries), len(tiles) * TILE), np.float32)
    fill_costs(queries, tiles, manhattan, np.empty((2, TILE), np.float32), costs)
    return costs


def _all_tiles(values: np.ndarray) -> np.ndarray:
    rows = np.pad(np.arange(len(values)), (0, -len(values) % TILE), constant_values=-1)
    return _tiles(values, rows.reshape(-1, TILE))


def _tiles(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rows turned on their side, 64 at a time. An empty lane (-1) is infinitely far away."""
    size = rows.size * values.shape[1]
    memory = np.empty(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4  # A load across two cache lines takes twice as long.
    tiles = memory[start : start + size].reshape(len(rows), -1, TILE)
    for at in range(0, len(rows), 256):
        block = values[rows[at : at + 256]]
        block[rows[at : at + 256] < 0] = np.inf
        tiles[at : at + 256] = block.transpose(0, 2, 1)
    tiles.setflags(write=False)
    return tiles
