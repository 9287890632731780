"""The groups that one map offers, and what the original columns say about each."""

from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.groups.gap import NO_GAP, Gap
from dimred_core.analyses.groups.islands import FEWEST_ROWS, Terrain, numbered
from dimred_core.analyses.groups.matching import overlap
from dimred_core.analyses.groups.merging import Separated, gap_between, separate
from dimred_core.analyses.groups.space import Space

# The overlap at which discrete values are said to define a set: one or two columns, and more.
_DEFINES, _DEFINES_WITH_MANY = 0.8, 0.9
_MOST_COLUMNS = 8
_WORTH_A_COLUMN = 0.03


@dataclass(frozen=True, eq=False)
class Candidate:
    members: np.ndarray  # a mask of the rows judged
    parted: bool  # from every other candidate, by a gap
    nearest: int  # a position among the candidates
    gap: Gap
    islands: int
    columns: tuple[int, ...]  # that define it or, if it is parted, its largest island
    copies: bool


def find_candidates(space: Space, terrain: Terrain) -> list[Candidate]:
    """The sets with gaps between them or, if all rows are one continuum, the map's islands."""
    separated = separate(space, terrain.hills)
    if separated.labels.max() > 0:
        count = separated.labels.max() + 1
        return [_parted(space, terrain, separated, number) for number in range(count)]
    if terrain.islands.max() < 1:
        return []
    labels = _by_discrete_values(space, terrain.islands)
    sets = [labels == number for number in range(labels.max() + 1)]
    centers = np.array([space.features[members].mean(axis=0) for members in sets])
    return [_unparted(space, terrain, sets, centers, number) for number in range(len(sets))]


def _by_discrete_values(space: Space, islands: np.ndarray) -> np.ndarray:
    """Where discrete columns sort the rows into islands, join the islands of equal values."""
    if not len(space.discrete):
        return islands
    width = space.levels.max() + 1
    counts = np.array(
        [_level_counts(space.levels[islands == at], width) for at in range(islands.max() + 1)]
    )
    totals = counts.sum(axis=0)
    strays = totals.sum(axis=1) - counts.max(axis=2).sum(axis=0)
    sorting = strays < 0.05 * (totals.sum(axis=1) - totals.max(axis=1))
    if not sorting.any():
        return islands
    joined = np.unique(counts.argmax(axis=2)[:, sorting], axis=0, return_inverse=True)[1]
    return numbered(np.where(islands < 0, -1, joined[islands]))


def _island_sizes(terrain: Terrain, members: np.ndarray) -> np.ndarray:
    """How many of the members each island holds, or 0 where it is only a few strays."""
    sizes = np.bincount(terrain.islands[members & (terrain.islands >= 0)], minlength=1)
    return sizes * (sizes >= min(sizes.max(), max(FEWEST_ROWS, members.sum() / 20)))


def _parted(space: Space, terrain: Terrain, separated: Separated, number: int) -> Candidate:
    members = separated.labels == number
    gaps = {sum(pair) - number: gap for pair, gap in separated.gaps.items() if number in pair}
    nearest = min(gaps, key=lambda rival: gaps[rival].separation)
    sizes = _island_sizes(terrain, members)
    islands = int(np.count_nonzero(sizes))
    columns: tuple[int, ...] = ()
    if islands > 1:
        columns = defining_columns(space, members & (terrain.islands == sizes.argmax()), members)
    return Candidate(members, True, nearest, gaps[nearest], islands, columns, False)


def _unparted(
    space: Space, terrain: Terrain, sets: list[np.ndarray], centers: np.ndarray, number: int
) -> Candidate:
    members = sets[number]
    distances = np.linalg.norm(centers - centers[number], axis=1)
    distances[number] = np.inf
    nearest = int(distances.argmin())
    copies = bool(space.counted[members].sum() < min(FEWEST_ROWS, members.sum() / 2))
    columns = () if copies else defining_columns(space, members, np.ones_like(members))
    gap = NO_GAP if copies else gap_between(space, members, sets[nearest])
    islands = int(np.count_nonzero(_island_sizes(terrain, members)))
    return Candidate(members, False, nearest, gap, islands, columns, copies)


def defining_columns(space: Space, members: np.ndarray, among: np.ndarray) -> tuple[int, ...]:
    """The discrete columns whose values alone pick out `members`, or none if no few can."""
    chosen: list[int] = []
    picked, fit = among, overlap(among, members)
    inside = space.levels[members]
    while len(chosen) < min(_MOST_COLUMNS, len(space.discrete)):
        others = space.levels[picked & ~members]
        width = space.levels.max() + 1
        ours, theirs = _level_counts(inside, width), _level_counts(others, width)
        # A value belongs to the set if it is at least half as common inside it as outside.
        allowed = 2 * ours * max(len(others), 1) > theirs * len(inside)
        fits = (ours * allowed).sum(axis=1) / (members.sum() + (theirs * allowed).sum(axis=1))
        best = int(fits.argmax())
        if fits[best] < fit * (1 + _WORTH_A_COLUMN):
            break
        chosen.append(best)
        picked, fit = picked & allowed[best, space.levels[:, best]], fits[best]
        inside = space.levels[picked & members]
    if fit < (_DEFINES if len(chosen) <= 2 else _DEFINES_WITH_MANY):
        return ()
    return tuple(space.discrete[chosen].tolist())


def _level_counts(levels: np.ndarray, width: int) -> np.ndarray:
    columns = levels.shape[1]
    cells = (levels + width * np.arange(columns)).ravel()
    return np.bincount(cells, minlength=columns * width).reshape(columns, width)
