"""What the eye sees in a map: hills of ink, and islands of hills with white space around them."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.privacy import FEWEST_ROWS

SMALLEST_SHARE = 0.005
# Two hills are one island if the ink between them is this dense, against the lower summit.
_SHORE = 0.3


@dataclass(frozen=True, eq=False)
class Terrain:
    """Two labellings of a map's rows, from 0 up. Specks too small to judge are -1 in both."""

    hills: np.ndarray
    islands: np.ndarray  # each is one hill or more


def smallest_group(rows: int) -> int:
    return max(FEWEST_ROWS, round(SMALLEST_SHARE * rows))


def picture(points: np.ndarray) -> np.ndarray:
    """The axes that are drawn: three of a map that has three, or else the first two."""
    return np.asarray(points if points.shape[1] == 3 else points[:, :2], float)


def find_terrain(points: np.ndarray) -> Terrain:
    """Flood the map's density from the top, and note where summits meet."""
    from scipy.spatial import KDTree

    points, smallest = picture(points), smallest_group(len(points))
    blur = _blur(points, smallest) if len(points) >= 2 * smallest else 0.0
    if blur == 0:
        return Terrain(np.zeros(len(points), int), np.zeros(len(points), int))
    # Rows in one small cell act as one, which bounds the work however they are heaped.
    _, cell_of, weights = np.unique(
        np.floor(points * (2 / blur)), axis=0, return_inverse=True, return_counts=True
    )
    cells = np.column_stack([np.bincount(cell_of, axis) / weights for axis in points.T / blur])
    one, other = KDTree(cells).query_pairs(3.5, output_type="ndarray").T
    squares = np.sum((cells[one] - cells[other]) ** 2, axis=1)
    one, other, squares = np.r_[one, other], np.r_[other, one], np.r_[squares, squares]
    density = weights + np.bincount(one, np.exp(-squares / 2) * weights[other], len(cells))
    passes = np.minimum(density[one], density[other]) * np.exp(-squares / 8)

    near = squares < 4
    summit_of = _climb(density, one[near], other[near])
    saddles = _saddles(summit_of[one], summit_of[other], passes)
    sizes = np.bincount(summit_of, weights, len(cells))
    hills = _flood(saddles, density, sizes, smallest, shore=np.inf)[summit_of]
    saddles = _saddles(hills[one], hills[other], passes)
    sizes = np.bincount(hills, weights, len(cells))
    islands = _flood(saddles, density, sizes, smallest, shore=_SHORE)[hills]
    return Terrain(numbered(hills[cell_of], smallest), numbered(islands[cell_of], smallest))


def numbered(labels: np.ndarray, smallest: int = 1) -> np.ndarray:
    """The same sets, numbered from 0 by falling size. Those under `smallest` rows become -1."""
    names, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    sizes = np.where(names < 0, 0, sizes)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes >= smallest, ranks, -1)[codes]


def _blur(points: np.ndarray, smallest: int) -> float:
    """A width that hides the grain of single rows, and is never finer than a screen shows."""
    from scipy.spatial import KDTree

    neighbors = min(max(smallest, 12), len(points) // 4)
    reach = KDTree(points).query(points[:: 1 + len(points) // 1000], [neighbors + 1])[0]
    extent = np.ptp(np.quantile(points, [0.01, 0.99], axis=0), axis=0).max()
    return float(max(0.5 * np.median(reach), 0.006 * extent))


def _climb(density: np.ndarray, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The summit that each cell reaches by stepping to its densest neighbour."""
    order = np.argsort(density, kind="stable")
    rank = np.argsort(order)
    best = rank.copy()
    np.maximum.at(best, one, rank[other])
    return _roots(order[best])


def _roots(parent: np.ndarray) -> np.ndarray:
    while not np.array_equal(parent, further := parent[parent]):
        parent = further
    return parent


def _saddles(
    one: np.ndarray, other: np.ndarray, heights: np.ndarray
) -> list[tuple[int, int, float]]:
    """The highest pass between each two summits, highest first."""
    crossing = np.flatnonzero(one < other)
    crossing = crossing[np.argsort(-heights[crossing], kind="stable")]
    pairs = one[crossing] * (other.max(initial=0) + 1) + other[crossing]
    highest = crossing[np.sort(np.unique(pairs, return_index=True)[1])]
    return list(zip(one[highest], other[highest], heights[highest], strict=True))


def _flood(
    saddles: list[tuple[int, int, float]],
    density: np.ndarray,
    sizes: np.ndarray,
    smallest: int,
    shore: float,
) -> np.ndarray:
    """Join a summit to a higher one if either is too small, or the pass is above the shore."""
    parent, sizes = np.arange(len(density)), sizes.copy()

    def root(cell: int) -> int:
        while parent[cell] != cell:
            cell = parent[cell]
        return cell

    for one, other, height in saddles:
        low, high = sorted((root(one), root(other)), key=lambda cell: density[cell])
        if low != high and (
            min(sizes[low], sizes[high]) < smallest or height > shore * density[low]
        ):
            parent[low] = high
            sizes[high] += sizes[low]
    return _roots(parent)
