"""Each set's weakest border, for sets from any source: the search, the user or a label column."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from dimred_core.analyses.groups.borders import center_distances, grade_border
from dimred_core.analyses.groups.gap import Gap
from dimred_core.analyses.groups.hierarchy import Hierarchy
from dimred_core.analyses.groups.matching import cross_counts
from dimred_core.analyses.groups.merging import gap_between

Grade = Literal["none", "touching", "gap"]
_GRADES: tuple[Grade, ...] = ("none", "touching", "gap")
_RIVALS = 3
# Two sets lie in different branches of the hierarchy if they have under this share in common.
_APART = 0.05


@dataclass(frozen=True)
class WeakestBorder:
    rival: int
    grade: Grade
    gap: Gap


def weakest_borders(hierarchy: Hierarchy, labels: np.ndarray) -> list[WeakestBorder]:
    """Sets in different branches have the border of those branches. Others are tested."""
    space = hierarchy.space
    distances = center_distances(space.features, labels)
    in_parts, in_finest = (_shares(labels, level) for level in (hierarchy.parts, hierarchy.finest))
    inherited = np.maximum(2 * _disjoint(in_parts), _disjoint(in_finest))

    @cache
    def graded(one: int, other: int) -> tuple[Grade, Gap]:
        sides = labels == one, labels == other
        if inherited[one, other] == _GRADES.index("gap"):
            return "gap", gap_between(space, *sides)
        if inherited[one, other]:
            gap = gap_between(space, *sides)
            return "gap" if gap.found else "touching", gap
        part = (in_parts[one] * in_parts[other]).argmax()
        border = grade_border(space, *sides, hierarchy.threads[part])
        # The search did not find this border, so it is held to the standard of a table's first.
        is_new = in_finest[one].argmax() == in_finest[other].argmax()
        if not (border.thins if is_new else border.supported):
            return "none", border.gap
        return "gap" if border.gap.found else "touching", border.gap

    def weakest(one: int) -> WeakestBorder:
        rivals = [at for at in np.lexsort((distances[one], inherited[one])).tolist() if at != one]
        found: list[WeakestBorder] = []
        for rival in rivals[:_RIVALS]:
            if found and _GRADES.index(found[-1].grade) <= inherited[one, rival]:
                break
            border = WeakestBorder(rival, *graded(min(one, rival), max(one, rival)))
            if not found or _GRADES.index(border.grade) < _GRADES.index(found[-1].grade):
                found.append(border)
        return found[-1]

    return [weakest(one) for one in range(len(distances))]


def _shares(labels: np.ndarray, branches: np.ndarray) -> np.ndarray:
    counts = cross_counts(labels, branches)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def _disjoint(shares: np.ndarray) -> np.ndarray:
    return (np.minimum(shares[:, None], shares).sum(axis=2) < _APART).astype(int)
