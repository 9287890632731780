"""What it takes to say that a table is more than one population at all.

Many cuts are tried, so the first claim about a table must be stronger than those that follow it.
The figures were set on the groupless families of the calibration.
"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from dimred_core.analyses.groups.borders import FIRM_GAP, Border, center_distances, thread_pieces
from dimred_core.analyses.groups.merging import Separated
from dimred_core.analyses.groups.space import Space

_THINNING_IN_A_ROW = 2.5  # Of three or more slices in a row, one border is often thin by chance.
_FEW = 0.05  # of the rows
_ON_A_THREAD = 5.0  # the strength, or the separation, of a gap that is no chance break in a curve


def gaps_convince(space: Space, separated: Separated) -> bool:
    labels = separated.labels
    sizes, adjacent = np.bincount(labels[labels >= 0]), _adjacent(space, labels)
    gaps = [
        gap
        for pair, gap in separated.gaps.items()
        if pair in adjacent
        and (sizes[list(pair)].min() >= _FEW * len(labels) or gap.strength >= FIRM_GAP)
    ]
    if any(gap.density == 0 or max(gap.strength, gap.separation) >= _ON_A_THREAD for gap in gaps):
        return True
    return bool(gaps) and thread_pieces(space, labels >= 0) is None


def borders_convince(
    space: Space, labels: np.ndarray, borders: Mapping[tuple[int, int], Border]
) -> bool:
    """The rows must thin out between two adjacent sets, or three must all touch one another."""
    touching = {pair for pair, border in borders.items() if border.twins.found}
    for three in combinations(range(labels.max() + 1), 3):
        if touching.issuperset(combinations(three, 2)):
            return True
    return any(
        border.gap.found or labels.max() == 1 or border.gap.strength >= _THINNING_IN_A_ROW
        for pair in _adjacent(space, labels) & borders.keys()
        if (border := borders[pair]).thins
    )


def _adjacent(space: Space, labels: np.ndarray) -> set[tuple[int, int]]:
    """Pairs of sets that have no third between them."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    distances = center_distances(space.features, labels) + 1 - np.eye(labels.max() + 1)
    one, other = minimum_spanning_tree(distances).nonzero()
    return {(min(pair), max(pair)) for pair in zip(one.tolist(), other.tolist(), strict=True)}
