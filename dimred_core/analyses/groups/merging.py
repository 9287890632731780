"""Join a map's hills until every two sets that remain have a gap between them."""

from dataclasses import dataclass

import numpy as np

from dimred_core import work
from dimred_core.analyses.groups.gap import (
    MOAT_CROSSINGS,
    MOAT_NEIGHBORS,
    NO_GAP,
    Gap,
    measure_gap,
    measure_moat,
)
from dimred_core.analyses.groups.islands import numbered
from dimred_core.analyses.groups.space import Space
from dimred_core.methods.neighbors import nearest, nearest_to

# Each set is tested against those that it touches, and against this many of the nearest.
# More are needed where discrete columns can draw one group in pieces that lie far apart.
_RIVALS, _RIVALS_IF_DISCRETE = 4, 12
# Sets with this many links between them, for each within the smaller, are joined untested.
_ENTANGLED = 1.5
_FRINGE = 1.15  # times the distance of a set's farthest row from its centre


@dataclass(frozen=True, eq=False)
class Separated:
    labels: np.ndarray  # each row's set, from 0 by falling size; -1 for a speck far from any
    gaps: dict[tuple[int, int], Gap]  # between sets, the lower number first


def gap_between(
    space: Space, one: np.ndarray, other: np.ndarray, *, untouched: bool = False
) -> Gap:
    """The gap between two sets, given as masks, that no discrete column or two accounts for.

    Sets that are `untouched` by each other's neighbours are worth the slower look for a moat.
    """
    rows = np.flatnonzero((one | other) & space.counted)
    second = other[rows]
    if second.all() or not second.any():
        return NO_GAP
    features = space.without(rows, space.dividing(rows, second))
    gap = measure_gap(features, second)
    if untouched and not gap.found and (moat := measure_moat(features, second)).found:
        return moat
    return gap


def separate(space: Space, hills: np.ndarray) -> Separated:
    """Join the most entangled sets first, so that each is whole before it meets a rival."""
    count = hills.max() + 1
    if count < 2:
        return Separated(hills, {})
    labels = _with_specks(space.features, hills)
    links = _links(space.features[space.counted], labels[space.counted], count)
    sizes = np.bincount(labels).astype(float)
    sums = np.eye(count)[labels].T @ space.features
    gaps: dict[tuple[int, int], Gap] = {}
    rivals = _RIVALS_IF_DISCRETE if len(space.discrete) else _RIVALS
    while pair := _next_pair(links, sizes, sums, gaps, rivals):
        work.progress(1 - np.count_nonzero(sizes) / count, "Looking for gaps")
        one, other = pair
        untouched = links[pair] <= MOAT_CROSSINGS
        gap = NO_GAP
        if links[pair] < _ENTANGLED * min(links[one, one], links[other, other]):
            gap = gap_between(space, labels == one, labels == other, untouched=untouched)
        if gap.found:
            gaps[pair] = gap
            continue
        labels[labels == other] = one
        for totals in (links, links.T, sizes, sums):
            totals[one] += totals[other]
            totals[other] = 0
        gaps = {key: gap for key, gap in gaps.items() if one not in key and other not in key}
    final = numbered(np.where(_far_specks(space.features, labels, hills < 0), -1, labels))
    number = dict(zip(labels[hills >= 0].tolist(), final[hills >= 0].tolist(), strict=True))
    renamed = {(number[one], number[other]): gap for (one, other), gap in gaps.items()}
    return Separated(final, {(min(pair), max(pair)): gap for pair, gap in renamed.items()})


def _with_specks(features: np.ndarray, hills: np.ndarray) -> np.ndarray:
    """Give each speck its nearest row's hill. Left out, it could leave a gap behind it."""
    labels, specks = hills.copy(), hills < 0
    if specks.any():
        closest = nearest_to(features[specks], features[~specks], 1).indices[:, 0]
        labels[specks] = hills[~specks][closest]
    return labels


def _far_specks(features: np.ndarray, labels: np.ndarray, specks: np.ndarray) -> np.ndarray:
    """Mark the specks that lie well outside their set. The others are its fringe."""
    far = specks.copy()
    for label in np.unique(labels[specks]):
        rows = labels == label
        reach = np.linalg.norm(features - features[rows & ~specks].mean(axis=0), axis=1)
        far[rows] &= reach[rows] > _FRINGE * reach[rows & ~specks].max()
    return far


def _links(features: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """How many times a row of one set has a row of another among its nearest."""
    neighbors = nearest(features, MOAT_NEIGHBORS).indices
    links = np.zeros((count, count))
    np.add.at(links, (labels[:, None], labels[neighbors]), 1)
    return links + links.T


def _next_pair(
    links: np.ndarray,
    sizes: np.ndarray,
    sums: np.ndarray,
    done: dict[tuple[int, int], Gap],
    rivals: int,
) -> tuple[int, int] | None:
    from scipy.spatial.distance import cdist

    alive = np.flatnonzero(sizes)
    centers = sums[alive] / sizes[alive, None]
    distances = cdist(centers, centers)
    tangle = links[np.ix_(alive, alive)] / np.minimum.outer(sizes[alive], sizes[alive])
    near = distances <= np.sort(distances, axis=1)[:, [min(rivals, len(alive) - 1)]]
    one, other = np.nonzero(np.triu(near | near.T | (tangle > 0), 1))
    order = np.lexsort((distances[one, other], -tangle[one, other]))
    pairs = zip(alive[one[order]].tolist(), alive[other[order]].tolist(), strict=True)
    return next((pair for pair in pairs if pair not in done), None)
