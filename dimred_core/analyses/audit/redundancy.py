"""Columns that say again what others say: near copies and exact sums."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.correlation import pearson, ranks
from dimred_core.data.steps.column_arrays import moments

NEAR_COPY = 0.98
_RANKS_AGREE = 0.9
MOST_COLUMNS = 2_000
FEWEST_PAIRS = 8
_EXACT = 1e-9  # the share of a column's variance that the others leave unexplained
_ROUNDED = 1e-3  # the same, for a total or mean that was rounded
_OFFSET = 0.1  # of its deviation: a total that is further from its parts has a constant in it
_OF_A_PART = 0.1  # of its smallest part's variance, which rounding may leave unexplained


@dataclass(frozen=True)
class Copy:
    column: str
    original: str
    correlation: float


@dataclass(frozen=True)
class Sum:
    column: str
    parts: tuple[str, ...]
    form: str  # "sum", "mean" or "combination"


def correlations(columns: np.ndarray) -> np.ndarray:
    """Of each pair of columns, or 0 where gaps leave too few rows to tell."""
    matrix, _ = pearson(columns.T, FEWEST_PAIRS if np.isnan(columns).any() else 2)
    return np.clip(np.nan_to_num(matrix), -1, 1)


def near_copies(
    columns: np.ndarray, names: tuple[str, ...], matrix: np.ndarray
) -> tuple[Copy, ...]:
    """Each column that follows an earlier one, more closely than any pair would by chance."""
    rows = columns.shape[1]
    by_chance = (
        np.sqrt(1 - (100 * len(names) ** 2) ** (-2 / (rows - 2))) if rows >= FEWEST_PAIRS else 2
    )
    close = np.tril(np.abs(matrix) >= max(NEAR_COPY, by_chance), -1)
    copies = []
    for at in np.flatnonzero(close.any(axis=1)):
        if close[at].any() and _agree_without_extremes(columns[[at, first := close[at].argmax()]]):
            copies.append(Copy(names[at], names[first], float(matrix[at, first])))
            close[:, at] = False  # it would be left out, so nothing is a copy of it
    return tuple(copies)


def _agree_without_extremes(pair: np.ndarray) -> bool:
    """One wild row makes any two columns correlate."""
    whole = pair[:, ~np.isnan(pair).any(axis=0)]
    return bool(abs(correlations(ranks(whole.T).T)[0, 1]) > _RANKS_AGREE)


def exact_sums(columns: np.ndarray, names: tuple[str, ...], matrix: np.ndarray) -> tuple[Sum, ...]:
    is_complete = ~np.isnan(columns).any(axis=0)
    if is_complete.sum() < len(names) + 10 or len(names) < 3:
        return ()
    if not is_complete.all():
        matrix = correlations(columns := columns[:, is_complete])
    means, spread = moments(columns)
    sums: list[Sum] = []
    root = np.empty_like(matrix)  # Cholesky's, with a line for each free column
    free: list[int] = []
    for at in np.flatnonzero(spread).tolist():
        # The covariances that the columns so far leave unexplained.
        left = matrix[at] - root[: len(free), at] @ root[: len(free)]
        if left[at] >= _ROUNDED:
            root[len(free)] = left / np.sqrt(left[at])
            free.append(at)
        elif len(sums) < 20:
            weights = np.append(-np.linalg.solve(matrix[np.ix_(free, free)], matrix[free, at]), 1)
            members = np.array([*free, at])[used := np.abs(weights) > max(1e-6, left[at]) ** 0.5]
            own_names, sizes = [names[x] for x in members], (means[members], spread[members])
            found = _as_sum(weights[used] / spread[members], own_names, *sizes)
            # Beside a trend, a small part that only roughly fits leaves as little as rounding does.
            is_rounding = left[at] < _OF_A_PART * np.min(weights[used] ** 2)
            is_total = found.form != "combination" and is_rounding
            if len(members) > 2 and (is_total or left[at] < _EXACT) and _varies(columns[at]):
                sums.append(found)
    return tuple(sums)


def _varies(column: np.ndarray) -> bool:
    """A flag that is set in a row or two is some combination of any many others."""
    return bool(np.count_nonzero(column != np.median(column)) >= FEWEST_PAIRS)


def _as_sum(weights: np.ndarray, names: list[str], means: np.ndarray, spread: np.ndarray) -> Sum:
    """A total may stand before its parts. It is the one column with the opposite sign."""
    lone = [side[0] for sign in (1, -1) if len(side := np.flatnonzero(sign * weights > 0)) == 1]
    total = lone[0] if lone else len(names) - 1
    shares = -np.delete(weights, total) / weights[total]
    forms = {"sum": 1, "mean": 1 / max(1, len(shares))}
    parts = np.delete(means, total).sum()
    fitting = (
        form
        for form, each in forms.items()
        if np.allclose(shares, each, 0.03)
        and abs(means[total] - each * parts) < _OFFSET * spread[total]
    )
    form = next(fitting, "combination")
    return Sum(names[total], tuple(name for name in names if name != names[total]), form)
