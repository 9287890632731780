"""A short rule that picks out some rows, found on half of them and scored on the other half."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MOST_CONDITIONS = 3
_FEWEST_ROWS = 10
_COLUMNS_TRIED = 40
_WORTH_A_CONDITION = 0.015  # in F1


@dataclass(frozen=True)
class Condition:
    column: str
    above: bool  # at least the limit, or else under it
    limit: float

    def met_by(self, values: pd.DataFrame) -> np.ndarray:
        cells = values[self.column].to_numpy()
        return cells >= self.limit if self.above else cells < self.limit


@dataclass(frozen=True)
class GroupRule:
    """All of the conditions together. The scores are from held-out rows."""

    conditions: tuple[Condition, ...]
    precision: float  # of the rows that it picks, the share that are members
    recall: float  # of the members, the share that it picks
    accuracy: float  # balanced between members and the rest, so that chance gives a half


def find_rule(values: pd.DataFrame, inside: np.ndarray, weights: np.ndarray) -> GroupRule | None:
    """`weights` says how many rows of the table each of these stands for."""
    if min(inside.sum(), (~inside).sum()) < _FEWEST_ROWS:
        return None
    shuffled = np.random.default_rng(0).permutation(len(inside))
    by_side = shuffled[np.argsort(inside[shuffled], kind="stable")]
    train, test = by_side[::2], by_side[1::2]
    conditions = _conditions(values.iloc[train], inside[train], weights[train])
    if not conditions:
        return None
    picked = np.all([condition.met_by(values)[test] for condition in conditions], axis=0)
    members, weights = inside[test], weights[test]
    precision = weights[picked & members].sum() / max(weights[picked].sum(), 1)
    recall = np.average(picked[members], weights=weights[members])
    accuracy = (recall + 1 - np.average(picked[~members], weights=weights[~members])) / 2
    return GroupRule(conditions, float(precision), float(recall), float(accuracy))


def _conditions(
    values: pd.DataFrame, inside: np.ndarray, weights: np.ndarray
) -> tuple[Condition, ...]:
    """Add the condition that most raises F1, until none is worth reading."""
    shift = (values[inside].mean() - values[~inside].mean()).abs() / values.std()
    values = values[shift.fillna(0).nlargest(_COLUMNS_TRIED).index]
    total = weights[inside].sum()
    picked, score = np.ones(len(inside), bool), 2 * total / (total + weights.sum())
    conditions: list[Condition] = []
    while len(conditions) < MOST_CONDITIONS:
        better, condition = _best_cut(values[picked], inside[picked], weights[picked], total)
        if condition is None or better < score + _WORTH_A_CONDITION:
            break
        # A tighter limit on the same side of a column replaces the looser one.
        side = (condition.column, condition.above)
        conditions = [*(old for old in conditions if (old.column, old.above) != side), condition]
        picked, score = picked & condition.met_by(values), better
    return tuple(conditions)


def _best_cut(
    values: pd.DataFrame, inside: np.ndarray, weights: np.ndarray, total: float
) -> tuple[float, Condition | None]:
    """The limit on one column, from below or from above, that has the best F1."""
    cells = np.ascontiguousarray(values.to_numpy().T)
    order = np.argsort(cells)
    cells = np.take_along_axis(cells, order, axis=1)
    is_step = cells[:, :-1] < cells[:, 1:]
    if not is_step.any():
        return 0.0, None
    counted = weights[order] * ~np.isnan(cells)
    hits, counted = (counted * inside[order]).cumsum(axis=1), counted.cumsum(axis=1)
    under = hits[:, :-1] / (total + counted[:, :-1])
    over = (hits[:, -1:] - hits[:, :-1]) / (total + counted[:, -1:] - counted[:, :-1])
    scores = np.stack([under * is_step, over * is_step], axis=1)
    column, above, at = np.unravel_index(scores.argmax(), scores.shape)
    if not is_step[column, at]:  # No limit picks any member.
        return 0.0, None
    limit = _roundest(cells[column, at], cells[column, at + 1])
    return 2 * float(scores.max()), Condition(str(values.columns[column]), bool(above), limit)


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and at most `high`."""
    middle = (low + high) / 2
    if low.is_integer() and high.is_integer():
        middle = np.ceil(middle)
    tried = (float(f"{number:.{digits}g}") for digits in range(1, 17) for number in (middle, high))
    return next((number for number in tried if low < number <= high), float(high))
