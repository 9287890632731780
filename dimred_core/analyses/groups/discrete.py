"""Sets of rows that are no more than the values of a few discrete columns."""

import numpy as np

from dimred_core.analyses.groups.islands import Terrain, numbered
from dimred_core.analyses.groups.matching import overlap
from dimred_core.analyses.groups.space import Space
from dimred_core.data.privacy import FEWEST_ROWS

_DEFINES = 0.9  # the overlap between a set and the rows that have those values
_MOST_COLUMNS = 3
_WORTH_A_COLUMN = 0.03
_STRAYS = 0.05


def islands_by_value(space: Space, islands: np.ndarray) -> np.ndarray | None:
    """If discrete columns sort the rows into a map's islands, the islands of equal values."""
    if not len(space.discrete) or islands.max() < 1:
        return None
    width = space.levels.max() + 1
    counts = np.array(
        [_level_counts(space.levels[islands == at], width) for at in range(islands.max() + 1)]
    )
    totals = counts.sum(axis=0)
    strays = totals.sum(axis=1) - counts.max(axis=2).sum(axis=0)
    sorting = strays < _STRAYS * (totals.sum(axis=1) - totals.max(axis=1))
    if not 0 < sorting.sum() <= _MOST_COLUMNS:
        return None
    joined = np.unique(counts.argmax(axis=2)[:, sorting], axis=0, return_inverse=True)[1]
    return numbered(np.where(islands < 0, -1, joined[islands]))


def dividing_islands(space: Space, terrain: Terrain, members: np.ndarray) -> tuple[int, ...]:
    """The discrete columns, if any, by which a map draws one set as several islands."""
    sizes = np.bincount(terrain.islands[members & (terrain.islands >= 0)], minlength=1)
    if np.count_nonzero(sizes >= max(FEWEST_ROWS, members.sum() / 20)) < 2:
        return ()
    return defining_columns(space, members & (terrain.islands == sizes.argmax()), members)


def defining_columns(space: Space, members: np.ndarray, among: np.ndarray) -> tuple[int, ...]:
    """The discrete columns whose values alone pick out `members`, or none if no few can."""
    if members.sum() < FEWEST_ROWS:  # So few share some values by chance.
        return ()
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
    if fit < _DEFINES:
        return ()
    return tuple(space.origins[space.discrete[chosen]].tolist())


def _level_counts(levels: np.ndarray, width: int) -> np.ndarray:
    columns = levels.shape[1]
    cells = (levels + width * np.arange(columns)).ravel()
    return np.bincount(cells, minlength=columns * width).reshape(columns, width)
