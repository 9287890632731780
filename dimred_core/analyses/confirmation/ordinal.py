"""What ordinal items are fitted by: thresholds, polychoric correlations, and how both vary.

The sampling covariances are Muthén's (1984), from each row's influence on each statistic.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.design import Design, Scores
from dimred_core.analyses.confirmation.likelihood import CELLS_AT_ONCE
from dimred_core.analyses.confirmation.moments import Moments
from dimred_core.data.correlation import pearson
from dimred_core.methods.factors import polychoric
from dimred_core.methods.factors.polychoric import normal_density
from dimred_core.work import progress

_EMPTY_CELL = 0.5  # What lavaan moves into the one empty cell of a table of two by two.
_PERFECT = 0.998  # The search for a polychoric correlation stops just beyond this.
_NO_INFORMATION = 1e-12  # about a correlation, as when two items never disagree


@dataclass(frozen=True, eq=False, kw_only=True)
class OrdinalMoments(Moments):
    """The statistics are the thresholds, item by item, and then the pairs' correlations."""

    steps: np.ndarray  # for each item, how many thresholds
    thresholds: np.ndarray
    sampling_covariances: np.ndarray

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        first, second = np.triu_indices(len(self.steps), 1)
        return first, second

    @cached_property
    def owners(self) -> np.ndarray:
        """The item of each threshold."""
        return np.repeat(np.arange(len(self.steps)), self.steps)

    @cached_property
    def observed(self) -> np.ndarray:
        return np.r_[self.thresholds, self.covariances[self.pairs]]

    @property
    def locked_pairs(self) -> np.ndarray:
        """Pairs whose correlation is 1 or -1 beyond any doubt, so that it cannot be weighed."""
        variances = np.diag(self.sampling_covariances)[len(self.thresholds) :]
        return np.transpose(self.pairs)[
            (variances == 0) | (np.abs(self.covariances[self.pairs]) > _PERFECT)
        ]

    @cached_property
    def weights(self) -> np.ndarray:
        return 1 / np.diag(self.sampling_covariances)

    @cached_property
    def overlaps(self) -> tuple[float, float]:
        """The sum of squared correlations among all statistics, and among the pairs' alone."""
        squares, weights, at = self.sampling_covariances**2, self.weights, len(self.thresholds)
        return weights @ squares @ weights, weights[at:] @ squares[at:, at:] @ weights[at:]

    @property
    def size(self) -> float:
        return self.rows - 1

    @property
    def statistics(self) -> int:
        return len(self.observed)

    @property
    def baseline_chisq(self) -> float:
        return float((self.weights * self.observed**2)[len(self.thresholds) :].sum())

    @property
    def saturated_deviance(self) -> None:
        return None


def ordinal_moments(codes: np.ndarray, design: Design) -> OrdinalMoments:
    """`codes` are rows of answers from 0, with -1 for a gap. Every answer occurs."""
    columns, rows, items = list(np.ascontiguousarray(codes.T)), design.total, codes.shape[1]
    cuts = polychoric.padded_thresholds(columns, design.cases)
    tables = polychoric.cross_tables(columns, design.cases)
    steps, start = codes.max(axis=0).astype(int), pearson(np.where(codes < 0, np.nan, codes))[0]
    on_cuts = _threshold_influence(cuts, np.einsum("iaia->ia", tables), steps)
    matrix, on_pairs = np.eye(items), []
    for i, j in polychoric.pair_blocks(items):
        counts = tables[i, :, j, :]
        mended = _without_empty_cell(counts, (steps[i] == 1) & (steps[j] == 1))
        rho = polychoric.most_likely(mended, cuts[i], cuts[j], np.nan_to_num(start[i, j]))
        matrix[i, j] = matrix[j, i] = rho
        on_pairs.append(_pair_influence(counts, rho, cuts[i], cuts[j], on_cuts[i], on_cuts[j]))
    real = np.arange(cuts.shape[1] - 2) < steps[:, None]
    products = design.products(_influences(codes, on_cuts, real, np.concatenate(on_pairs)))
    products *= rows / (rows - 1)
    return OrdinalMoments(
        rows, matrix, steps=steps, thresholds=cuts[:, 1:-1][real], sampling_covariances=products
    )


def _without_empty_cell(counts: np.ndarray, binary: np.ndarray) -> np.ndarray:
    """An empty cell would make the correlation of two binary items 1. The margins are kept."""
    empty, checker = counts[:, :2, :2] == 0, np.array([[1, -1], [-1, 1]])
    signs = np.sum(empty * checker, axis=(1, 2)) * binary * (empty.sum(axis=(1, 2)) == 1)
    mended = counts.copy()
    mended[:, :2, :2] += _EMPTY_CELL * signs[:, None, None] * checker
    return mended


def _threshold_influence(cuts: np.ndarray, counts: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Items by answers by thresholds. One more answer, the last, stands for a gap."""
    answers, totals = np.arange(counts.shape[1]), counts.sum(axis=1, keepdims=True)
    shares = (np.cumsum(counts, axis=1) / totals)[:, :-1]
    slopes = (answers[:-1] < steps[:, None]) / (normal_density(cuts[:, 1:-1]) * totals)
    influence = ((answers[:, None] <= answers[:-1]) - shares[:, None, :]) * slopes[:, None, :]
    return np.pad(influence, ((0, 0), (0, 1), (0, 0)))


def _pair_influence(
    counts: np.ndarray,
    rho: np.ndarray,
    row_cuts: np.ndarray,
    column_cuts: np.ndarray,
    on_row_cuts: np.ndarray,
    on_column_cuts: np.ndarray,
) -> np.ndarray:
    """Pairs by answers by answers: a row's own pull, less what reaches it through thresholds."""
    chance, slope = polychoric.cell_chances(row_cuts, column_cuts, rho)
    scores = slope / chance
    pulls = counts * scores / chance
    by_row = on_row_cuts @ _through_cuts(pulls, row_cuts, column_cuts, rho)
    by_column = on_column_cuts @ _through_cuts(pulls.transpose(0, 2, 1), column_cuts, row_cuts, rho)
    influence = np.pad(scores, ((0, 0), (0, 1), (0, 1))) - by_row - by_column.transpose(0, 2, 1)
    information = np.sum(counts * scores**2, axis=(1, 2), keepdims=True)
    return influence / np.where(information > _NO_INFORMATION, information, np.inf)


def _through_cuts(
    pulls: np.ndarray, cuts: np.ndarray, other_cuts: np.ndarray, rho: np.ndarray
) -> np.ndarray:
    """The summed product of the scores of a correlation and of each of one item's thresholds."""
    from scipy.special import ndtr

    inner, rho = cuts[:, 1:-1, None], rho[:, None, None]
    below = ndtr((other_cuts[:, None, :] - rho * inner) / np.sqrt(1 - rho**2))
    moved = normal_density(inner) * np.diff(below, axis=2)
    return -np.sum(moved * np.diff(pulls, axis=1), axis=2, keepdims=True)


def _influences(
    codes: np.ndarray, on_cuts: np.ndarray, real: np.ndarray, on_pairs: np.ndarray
) -> Scores:
    width, items = on_pairs.shape[1], np.arange(codes.shape[1])
    first, second = np.triu_indices(len(items), 1)
    size, offsets = real.sum() + len(first), np.arange(len(first)) * width**2
    block = max(CELLS_AT_ONCE // size, size // 4)
    for at in range(0, len(codes), block):
        progress(at / len(codes), "Weighing the correlations")
        answers = codes[at : at + block].astype(np.int32) % width
        cells = offsets + answers[:, first] * width + answers[:, second]
        influence = np.hstack([on_cuts[items, answers][:, real], on_pairs.ravel()[cells]])
        yield slice(at, at + block), influence
