"""k-means cells, and the tiles in which rows are compared. See `search_kernels` for the terms."""

from functools import partial

import numpy as np

from dimred_core.methods.engines.search_kernels import TILE, fill_costs
from dimred_core.work import ThreadMap, progress

_TRAINING_ROUNDS = 3


def train_centers(sample: np.ndarray, count: int, manhattan: bool, spread: ThreadMap) -> np.ndarray:
    """From rows in a random order."""
    centers = sample[:count]
    for _ in range(_TRAINING_ROUNDS if count > 1 else 0):
        homes, _ = nearest_centers(sample, centers, manhattan, spread)
        order = np.argsort(homes, kind="stable")
        _, firsts, sizes = np.unique(homes[order], return_index=True, return_counts=True)
        centers = (np.add.reduceat(sample[order], firsts) / sizes[:, None]).astype(np.float32)
    return centers


def nearest_centers(
    values: np.ndarray, centers: np.ndarray, manhattan: bool, spread: ThreadMap
) -> tuple[np.ndarray, np.ndarray]:
    measure = partial(costs_to, tiles=all_tiles(centers), manhattan=manhattan)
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


def costs_to(queries: np.ndarray, tiles: np.ndarray, manhattan: bool) -> np.ndarray:
    costs = np.empty((len(queries), len(tiles) * TILE), np.float32)
    fill_costs(queries, tiles, manhattan, np.empty((2, TILE), np.float32), costs)
    return costs


def all_tiles(values: np.ndarray) -> np.ndarray:
    rows = np.pad(np.arange(len(values)), (0, -len(values) % TILE), constant_values=-1)
    return tiles_of(values, rows.reshape(-1, TILE))


def tiles_of(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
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
