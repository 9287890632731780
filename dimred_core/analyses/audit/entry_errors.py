"""Single cells that lie beyond their column's tail, in rows that are otherwise ordinary."""

from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.audit.symmetry import Symmetry

_MOST_ERRORS = 10  # in one column; more of them are a group of their own
_FEWEST_FOR_A_TAIL = 10  # values apart from the usual one, such as 0
_FALSE_ALARMS = 0.01  # for a table, under each of the two tests
# In deviations. An error is far both from its column's centre and from what its row predicts.
_FAR = 4
# How many times the next largest a cell must be: by its size, or by its surprise. The second is
# the smaller gap, so the surprise must also be `_VERY_FAR`.
_SIZE_GAP, _SURPRISE_GAP, _VERY_FAR = 4, 2.2, 7
_ORDINARY = 2.5  # A slipped decimal point, once moved back, must give a score within this.


@dataclass(frozen=True)
class EntryError:
    row: int
    column: str
    value: float
    usual: tuple[float, float]  # the range of the column's other values
    slip: int | None  # the power of ten by which it is too large, if that would explain it


def wild_cells(
    cells: np.ndarray, scale: Symmetry, scores: np.ndarray, surprises: np.ndarray, columns: int
) -> np.ndarray:
    """`surprises` are the scores less what the rest of each row predicts."""
    if min(np.abs(scores).max(), np.abs(surprises).max()) < _FAR:
        return np.empty(0, int)
    counts = ~np.isnan(cells) & (cells != scale.spike)
    if np.count_nonzero(counts & (cells != scale.center)) < _FEWEST_FOR_A_TAIL:
        return np.empty(0, int)
    away = np.where(counts, np.abs(cells - scale.center), 0)
    by_size = _beyond_a_gap(away, columns, least_ratio=_SIZE_GAP)
    by_row = _beyond_a_gap(np.abs(surprises) * counts, columns, least_ratio=_SURPRISE_GAP)
    wild = np.union1d(by_size, by_row[np.abs(surprises[by_row]) > _VERY_FAR])
    others = np.delete(cells, wild)
    outside = (cells[wild] < np.nanmin(others)) | (cells[wild] > np.nanmax(others))
    return wild[outside & (np.minimum(np.abs(scores[wild]), np.abs(surprises[wild])) >= _FAR)]


def _beyond_a_gap(sizes: np.ndarray, columns: int, least_ratio: float) -> np.ndarray:
    """The largest few, if a tail as heavy as the rest would hardly leave such a gap before them.

    In a power-law tail the scaled spacings of the logarithms are exponential, with one mean.
    """
    depth = min(int(np.clip(len(sizes) // 4, 10, 100)), int(np.count_nonzero(sizes)) - 1)
    top = np.argpartition(-sizes, depth)[: depth + 1]
    top = top[np.argsort(-sizes[top])]
    spacings = np.arange(1, depth + 1) * -np.diff(np.log(sizes[top]))
    for count in range(min(_MOST_ERRORS, depth // 4), 0, -1):
        rest = spacings[count:]
        needed = rest.sum() * ((columns * count**2 / _FALSE_ALARMS) ** (1 / len(rest)) - 1)
        if sizes[top[count - 1]] > least_ratio * sizes[top[count]] and spacings[count - 1] > needed:
            return top[:count]
    return np.empty(0, int)


def entry_error(
    cells: np.ndarray, wild: np.ndarray, position: int, scale: Symmetry, column: str, row: int
) -> EntryError:
    others, powers = np.delete(cells, wild), np.array([1, 2, 3, 6, -1, -2, -3])
    fitting = powers[np.abs(scale.scores(cells[position] / 10.0**powers)) < _ORDINARY]
    usual = (float(np.nanmin(others)), float(np.nanmax(others)))
    slip = int(fitting[0]) if len(fitting) == 1 else None
    return EntryError(row, column, float(cells[position]), usual, slip)
