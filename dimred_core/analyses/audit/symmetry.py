"""Robust scores for one column, on which a long natural tail does not look like outliers."""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.ordering import tally
from dimred_core.data.reading.codes import LONGEST_SCALE
from dimred_core.data.steps.column_arrays import sorted_quantiles

_NORMAL_REACH = 1.645  # from the median to the 95th percentile


@dataclass(frozen=True)
class Symmetry:
    center: float = 0.0
    unit: float = np.inf  # a column with too few values says nothing about any row
    bend: float = 0.0  # of the shifted logarithm that evens out the tails; negative on the left
    spike: float = np.nan  # a value that many rows share, such as 0 for no purchase

    @classmethod
    def of(cls, column: np.ndarray) -> "Symmetry":
        ordered = np.sort(column[~np.isnan(column)])
        levels, counts = tally(ordered)
        is_measure = len(levels) > LONGEST_SCALE
        if len(levels) < 3:
            return cls()
        spike = (
            levels[counts.argmax()] if is_measure and counts.max() > 0.3 * len(ordered) else np.nan
        )
        if is_measure:
            ordered = _without_far_groups(ordered[ordered != spike])
        low, center, high = sorted_quantiles(ordered[None], [0.05, 0.5, 0.95])[:, 0]
        left, right = center - low, high - center
        if high == low or (not np.isnan(spike) and len(ordered) < 20):
            return cls()
        if is_measure and not (left and right):  # ties at one end must not hide the other's tail
            step = np.diff(levels).min() / 2
            left, right = max(left, step), max(right, step)
        bend = (right - left) / (left * right) if is_measure else 0.0
        reach = np.log1p(abs(bend) * max(left, right)) / abs(bend) if bend else max(left, right)
        return cls(center, reach / _NORMAL_REACH, bend, spike)

    def scores(self, column: np.ndarray) -> np.ndarray:
        # Choosing cell by cell, as `np.where` does, takes several times as long as this arithmetic.
        away = (column - self.center) * (column != self.spike)
        away[np.isnan(away)] = 0
        if self.bend:
            # On the short side the logarithm would explode, so a straight line stands in.
            along, reach = self.bend * away, abs(self.bend) * self.unit * _NORMAL_REACH
            long_side = np.log1p(np.maximum(along, 0)) / self.bend
            away = long_side + away * (along <= 0) * (reach / -np.expm1(-reach))
        return np.clip(away / self.unit, -1e6, 1e6)


def _without_far_groups(ordered: np.ndarray) -> np.ndarray:
    """Up to a quarter of the values, beyond a wide gap, would otherwise pass for a tail."""
    quarter, gaps = len(ordered) // 4, np.diff(ordered)
    middle, spread = ordered[len(ordered) // 2], ordered[-1 - quarter] - ordered[quarter]
    inner = np.minimum(np.abs(ordered[1:] - middle), np.abs(ordered[:-1] - middle))
    cuts = np.flatnonzero(gaps > 2 * np.maximum(inner, spread)) + 1
    first = cuts[cuts <= quarter].max(initial=0)
    return ordered[first : cuts[cuts >= len(ordered) - quarter].min(initial=len(ordered))]
