"""What in a table's cells would fake a group: steps, heaps, wild values, repeats and copies."""

import numpy as np

from dimred_core.data.ordering import tally
from dimred_core.data.steps.column_arrays import over_blocks, sorted_quantiles

FEW_LEVELS = 12
_HEAP = 3  # A value is a heap if it has this many times the rows of the values around it.
_NEAR_MISSES = 3  # columns in which some other row differs from a repeated one, and in no other
_FIRST_ROWS = 100  # enough to rule out that most columns follow from another
_SAME_FACT = 0.999  # the correlation of two discrete columns that say one thing
# A column's few most extreme cells may lie this share of its range beyond the others. They are
# too few to make a group by heaping up there.
_MOST_WILD, _BEYOND = 4, 0.25


def sorted_columns(cells: np.ndarray) -> np.ndarray:
    """A line for each column, which the functions below take as `ordered`."""
    ordered = np.array(cells.T, order="C")
    over_blocks(np.ndarray.sort, ordered)
    return ordered


def filled_cells(cells: np.ndarray, ordered: np.ndarray, levels: np.ndarray) -> np.ndarray:
    (medians,) = sorted_quantiles(ordered, [0.5])
    may_be_filled = (ordered[:, 0] < medians) & (medians < ordered[:, -1]) & ~levels.all(axis=0)
    return (cells == medians) & (levels > 0) & may_be_filled


def tame_limits(ordered: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few wild cells would otherwise own the leading axes, and pass for a group."""
    trimmed = min(_MOST_WILD, 1 + len(levels) // 200)
    low, high = ordered[:, trimmed], ordered[:, -1 - trimmed]
    margin = _BEYOND * (high - low)
    is_category = levels.all(axis=0) & (margin > 0)
    return (
        np.where(is_category, ordered[:, 0], low - margin),
        np.where(is_category, ordered[:, -1], high + margin),
    )


def facts_once(
    centered: np.ndarray, discrete: np.ndarray, inputs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[tuple[int, int, float]]]:
    """Keep the first of discrete columns that say the same, such as "No internet service".

    Gives the columns kept, a gain for each column, and the (column, fact, slope) by which a fact is
    taken out of the other levels of a category that repeated it.
    """
    squares = np.einsum("ij,ij->j", centered, centered)
    discrete = discrete[squares[discrete] > 0]
    # Columns that say the same have the same fingerprint, up to its sign.
    probes = np.random.default_rng(0).normal(size=(32, len(centered))) / np.sqrt(32)
    prints = probes @ centered[:, discrete]
    prints /= np.linalg.norm(prints, axis=0)
    alike = np.triu(np.abs(prints.T @ prints) > _SAME_FACT)
    firsts = discrete[alike.argmax(axis=0)] if len(discrete) else discrete
    repeats = firsts != discrete
    gains, dropped = np.ones(len(squares)), set(discrete[repeats].tolist())
    mends = []
    for column, fact in zip(discrete[repeats].tolist(), firsts[repeats].tolist(), strict=True):
        if inputs[column] == inputs[fact]:  # the two levels of a yes-or-no category
            gains[fact] = np.sqrt(1 + squares[column] / squares[fact])
            continue
        for sibling in set(np.flatnonzero(inputs == inputs[column]).tolist()) - dropped:
            slope = centered[:, sibling] @ centered[:, fact] / squares[fact]
            mends.append((sibling, fact, float(slope)))
    return np.setdiff1d(np.arange(len(squares)), discrete[repeats]), gains, mends


def recodes_joined(levels: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """`sources`, in which the dummies and recodes of a column have that column's number."""
    joined, counts = sources.copy(), levels.max(axis=0, initial=0)
    whole = np.flatnonzero(levels.all(axis=0))
    for parent in whole[(counts[whole] > 2) & (counts[whole] <= FEW_LEVELS)]:
        _, first, level = np.unique(levels[:, parent], return_index=True, return_inverse=True)
        follows = whole
        for rows in (np.arange(len(level))[:_FIRST_ROWS], np.arange(len(level))):
            expected = levels[np.ix_(first[level[rows]], follows)]
            follows = follows[(levels[np.ix_(rows, follows)] == expected).all(axis=0)]
        joined[np.isin(joined, joined[follows])] = joined[parent]
    return joined


def levels_and_rounding(
    cells: np.ndarray, ordered: np.ndarray, counted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    heaped, rounding = np.zeros(cells.shape, np.int16, "F"), np.zeros(cells.shape[1])
    evidence = ordered if counted.all() else sorted_columns(cells[counted])
    for position, column in enumerate(np.ascontiguousarray(cells.T)):
        levels, counts = tally(evidence[position])
        if 1 < len(levels) < counts.sum():
            if len(heaps := levels[_heaps(levels, counts)]):
                nearest = np.searchsorted(heaps[:-1], column)
                heaped[:, position] = (nearest + 1) * (heaps[nearest] == column)
            rounding[position] = _rounding(column, levels, counts)
    return heaped, rounding


def not_copies(values: np.ndarray) -> np.ndarray:
    """Mark the first of each repeated row, and all repeats that chance alone would give."""
    weights = np.random.default_rng(0).normal(size=values.shape[1]) / (values.std(axis=0) + 1e-300)
    values, weights = values - values[0], np.where(np.ptp(values, axis=0) > 0, weights, 0)
    keys = (values * weights).sum(axis=1)
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) == len(values):
        return np.ones(len(values), bool)
    log_chance = np.zeros(len(first))
    for column in values[first].T:
        _, level, counts = np.unique(column, return_inverse=True, return_counts=True)
        log_chance += np.log(np.maximum(counts[level] - 1, 1e-9) / len(first))
    is_likely = log_chance + np.log(len(first)) > np.log(0.02)
    # Where columns agree, the commonest answers repeat too, and others differ from them by one.
    near_misses = np.zeros(len(first), int)
    for part in (values[first] * weights).T:
        _, alike, counts = np.unique((keys[first] - part).round(8), False, True, True)
        near_misses += counts[alike] > 1
    counted = (is_likely | (near_misses >= _NEAR_MISSES))[kind]
    counted[first] = True
    return counted


def _heaps(levels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Mark the values that are categories, as opposed to points on a scale."""
    steps = np.diff(levels)
    if len(levels) <= FEW_LEVELS and counts.sum() >= 2 * len(levels):
        return np.ones(len(levels), bool)
    uneven = np.average(steps > 1.5 * steps.min(), weights=counts[1:]) > 0.5
    if uneven and np.median(counts) >= 4:  # a price list, or a figure shared by a whole region
        return np.ones(len(levels), bool)
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    return (counts >= _HEAP * beside) & (counts >= 6)


def _rounding(column: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> float:
    """The usual step between a column's values. A rare flag's is held down: it would drown all."""
    steps = np.diff(levels)
    step = np.quantile(steps, 0.5, weights=counts[1:], method="inverted_cdf")
    return float(min(step, 2.5 * column.std()))
