"""A test of "same distribution" that assumes no shape and needs only counts, so it streams.

Rows are counted below a few quantiles of a reference, and each count gets Fisher's exact test.
That allows for the reference being a sample too, and for ties.
"""

from dataclasses import dataclass

import numpy as np

from dimred_core.stored import stored

_LEVELS = np.array([0, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1])
_ROUNDING = 1e-6  # of a measure's range: values this close to a cut are ties
_ROWS_BEYOND_A_CUT, _ROUND_STEPS = 4, 128


@stored("reference-quantiles")
@dataclass(frozen=True, eq=False)
class ReferenceQuantiles:
    """How several measures were distributed. Each measure is a column of every array."""

    cuts: np.ndarray
    fewest: np.ndarray  # reference rows at or below each cut
    most: np.ndarray  # the same as `fewest`, unless there were two references
    rows: np.ndarray  # reference rows that had a value

    def count(self, measures: np.ndarray) -> np.ndarray:
        """Rows at or below each cut, then all that have a value. Counts of batches add up."""
        return _count(measures, self.cuts)

    def p_values(self, counts: np.ndarray, only_larger: bool = False) -> np.ndarray:
        """For each measure, the chance of counts this far out if nothing had changed."""
        below, rows = counts[:-1], counts[-1]
        tails = excess_chance(rows - below, rows, self.rows - self.fewest, self.rows)
        if not only_larger:
            tails = 2 * np.minimum(tails, excess_chance(below, rows, self.most, self.rows))
        distinct_cuts = 1 + np.count_nonzero(np.diff(self.cuts, axis=0), axis=0)
        return np.minimum(tails.min(axis=0) * distinct_cuts, 1)


def reference_quantiles(
    reference: np.ndarray, second: np.ndarray | None = None, *, anonymous: bool = False
) -> ReferenceQuantiles:
    """With a `second` reference of the same size, any mixture of the two passes as unchanged.

    A quantile is some row's value. If `anonymous`, the cuts are round numbers near them instead.
    """
    ordered = np.sort(reference, axis=0)  # gaps go last
    rows = np.count_nonzero(~np.isnan(ordered), axis=0)
    positions = np.round(_LEVELS[:, None] * np.maximum(rows - 1, 0)).astype(int)
    if anonymous:
        outermost = np.minimum(_ROWS_BEYOND_A_CUT, rows // 2)
        positions = np.clip(positions, outermost, np.maximum(rows - 1 - outermost, outermost))
    quantiles = np.nan_to_num(np.take_along_axis(ordered, positions, axis=0)).astype(float)
    if anonymous:
        step = 2.0 ** np.frexp(np.ptp(quantiles, axis=0) / _ROUND_STEPS)[1]
        quantiles = np.ceil(quantiles / step) * step
    slack = _ROUNDING * (quantiles[-2] - quantiles[1]) + 1e-12 * np.abs(quantiles).max(axis=0)
    slack += np.finfo(float).tiny
    cuts = np.vstack([quantiles[0] - slack, quantiles + slack])
    below = _count(reference, cuts)[:-1]
    other = below if second is None else _count(second, cuts)[:-1]
    return ReferenceQuantiles(cuts, np.minimum(below, other), np.maximum(below, other), rows)


def excess_chance(
    hits: np.ndarray, rows: np.ndarray, old_hits: np.ndarray, old_rows: np.ndarray
) -> np.ndarray:
    """The chance of this many hits or more among new rows, if old and new rows are alike.

    The hypergeometric tail is bounded by a geometric series. That is tight where the chance is
    small, and takes the same time for a million rows as for ten.
    """
    from scipy.special import gammaln

    def log_choose(total: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)

    exactly = np.exp(
        log_choose(rows, hits)
        + log_choose(old_rows, old_hits)
        - log_choose(rows + old_rows, hits + old_hits)
    )
    decay = (rows - hits) / (hits + 1) * old_hits / (old_rows - old_hits + 1)
    return np.where(decay < 1, np.minimum(exactly / np.maximum(1 - decay, 1e-12), 1), 1.0)


def _count(measures: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    limits = [*cuts, np.inf]
    return np.array([(measures <= cut).sum(axis=0, dtype=np.int32) for cut in limits], np.int64)
