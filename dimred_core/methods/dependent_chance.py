"""Parallel analysis for rows that are not independent.

Shuffling would destroy what each column has by itself: the likeness of one unit's rows, or its
memory in time. So each column is cut into parts that are independent, and the parts' signs are
tossed. The parts are the units, or the changes that a column's own past does not predict.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from dimred_core.data.dependence import Dependence
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.methods.parallel_analysis import (
    FEWEST_DRAWS,
    MOST_DRAWS,
    ParallelAnalysis,
    compare_with_chance,
    descending_eigenvalues,
    tossed_spectra,
)
from dimred_core.methods.pca import principal_axes
from dimred_core.methods.spectrum import centered_rows, standardized

_OPERATIONS = 1e10  # the arithmetic that all of the draws may cost
_LAGS = 3  # enough for a walk, a smooth path and a cycle
_COARSER = 4  # A slow shared movement hides under quick noise, until rows are averaged in runs.
_FEWEST_RUNS = 24
_TREND_RUNS, _TREND_T, _TREND_CHANCE = 8, 3.14, 0.02  # Student's t on 6 degrees of freedom
_SMOOTH = 0.4  # Where changes themselves persist this much, any stretch looks like a trend.
_SAME_PATTERN = 0.85  # Tucker's congruence, from which two patterns are called alike
_FALSE_TRENDS = 0.005


@dataclass(frozen=True, eq=False)
class DependentCount:
    count: int
    basis: Literal["units", "within", "changes", "trend"]
    parallel: ParallelAnalysis


def count_in_dependent_rows(
    rows: WeightedRows, dependence: Dependence, sources: np.ndarray | None = None
) -> DependentCount:
    """For standardised rows. Columns with one number in `sources` share their signs.

    For a series, the eigenvalues are those of the changes, at the pace that shows the most.
    """
    if dependence.units is not None:
        parallel = _against_tossed_signs(rows.values, dependence.units, sources, rows.cases)
        if not parallel.count and (within := _within(rows, dependence.units, sources)):
            return DependentCount(1, "within", within)
        return DependentCount(parallel.count, "units", parallel)
    series = rows.values[dependence.order]
    parallel = _in_changes(series, sources)
    if not parallel.count and shares_a_trend(series):
        return DependentCount(1, "trend", parallel)
    return DependentCount(parallel.count, "changes", parallel)


def _within(
    rows: WeightedRows, units: np.ndarray, sources: np.ndarray | None
) -> ParallelAnalysis | None:
    """A few large units can outweigh the rest, and hide that the first component is in them all."""
    cells = pd.DataFrame(rows.values).groupby(units)
    spread = cells.transform("std").to_numpy()
    moves = (rows.values - cells.transform("mean").to_numpy()) / np.where(
        spread > 1e-9, spread, np.inf
    )
    first, own = (
        principal_axes(x, 1).weights[:, 0] if x.any() else 0 for x in (rows.values, moves)
    )
    if abs(np.sum(first * own)) < _SAME_PATTERN:
        return None
    found = _against_tossed_signs(moves, units, sources)
    return replace(found, count=1) if found.count else None


def _in_changes(series: np.ndarray, sources: np.ndarray | None) -> ParallelAnalysis:
    from scipy.fft import dct

    found: list[ParallelAnalysis] = []
    runs = len(series)
    while not found or runs >= _FEWEST_RUNS:
        changes = _innovations(_run_means(series, runs))
        # Tossing by row keeps bursts, and by frequency keeps any memory that is left.
        forms = (changes, dct(changes, axis=0, norm="ortho")[1:])
        both = (_against_tossed_signs(x, np.arange(len(x)), sources) for x in forms)
        found.append(min(both, key=lambda one: (one.count, -one.threshold[0])))
        runs //= _COARSER
    return max(found, key=lambda one: one.count)


def shares_a_trend(series: np.ndarray) -> bool:
    """Whether more columns drift steadily than random walks would. Rows are in order of time."""
    from scipy.special import bdtrc

    if len(series) < _FEWEST_RUNS:
        return False
    steps = np.diff(_run_means(series, _TREND_RUNS), axis=0)
    error = steps.std(axis=0, ddof=1) / np.sqrt(len(steps))
    fine = standardized(np.diff(_run_means(series, _FEWEST_RUNS), axis=0))
    is_rough = (fine[1:] * fine[:-1]).mean(axis=0) < _SMOOTH
    drifting = np.count_nonzero((np.abs(steps.mean(axis=0)) > _TREND_T * error) & is_rough)
    chance = bdtrc(drifting - 1, series.shape[1], _TREND_CHANCE)
    return bool(drifting > 1 and chance < _FALSE_TRENDS)


def _run_means(series: np.ndarray, runs: int) -> np.ndarray:
    starts = np.arange(runs) * len(series) // runs
    return np.add.reduceat(series, starts) / np.diff(starts, append=len(series))[:, None]


def _innovations(series: np.ndarray) -> np.ndarray:
    """What is left of each column after regressing it on its own latest values."""
    lags = min(_LAGS, len(series) // 6)
    windows = np.lib.stride_tricks.sliding_window_view(series, lags + 1, axis=0)
    left = np.empty(windows.shape[:2])
    for column in range(series.shape[1]):
        own = windows[:, column] - windows[:, column].mean(axis=0)
        left[:, column] = own[:, -1] - own[:, :-1] @ np.linalg.lstsq(own[:, :-1], own[:, -1])[0]
    left[:, left.std(axis=0) < 1e-9] = 0  # Rounding is no change.
    return standardized(left)


def _against_tossed_signs(
    values: np.ndarray,
    parts: np.ndarray,
    sources: np.ndarray | None,
    cases: np.ndarray | None = None,
) -> ParallelAnalysis:
    rows, width = values.shape
    sources = np.arange(width) if sources is None else sources
    cost = rows * width * (min(rows, width) + 100)
    draws = int(np.clip(_OPERATIONS / cost, FEWEST_DRAWS, MOST_DRAWS))
    spectra = tossed_spectra(_toss, draws, values, parts, sources, cases)
    return compare_with_chance(_spectrum(values, cases), spectra)


def _toss(
    rng: np.random.Generator,
    values: np.ndarray,
    parts: np.ndarray,
    sources: np.ndarray,
    cases: np.ndarray | None,
) -> np.ndarray:
    signs = rng.choice(np.array([-1, 1], np.int8), (parts.max() + 1, sources.max() + 1))
    return _spectrum(values * signs[:, sources][parts], cases)


def _spectrum(values: np.ndarray, cases: np.ndarray | None) -> np.ndarray:
    unit = centered_rows(values, cases)[1]
    lengths = np.linalg.norm(unit, axis=0)
    unit /= np.where(lengths, lengths, 1)
    return descending_eigenvalues(unit.T @ unit if unit.shape[1] <= len(unit) else unit @ unit.T)
