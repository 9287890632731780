"""How many factors there are, when they may correlate.

Correlated factors pour their variance into the first eigenvalue, so the later ones fall below what
unrelated columns give, and parallel analysis stops early. Achim's (2017) next eigenvalue test
compares each further eigenvalue with what the factors so far would give.
"""

from dataclasses import dataclass

import numpy as np

from dimred_core.data.steps.column_arrays import moments
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.methods.factors.attenuation import Attenuation
from dimred_core.methods.factors.extraction import extract
from dimred_core.methods.factors.rotation import rotate
from dimred_core.methods.factors.scales import FEWEST_ITEMS, home_factors
from dimred_core.methods.parallel_analysis import (
    FEWEST_DRAWS,
    MARGIN,
    ParallelAnalysis,
    descending_eigenvalues,
)
from dimred_core.stored import stored
from dimred_core.work import progress

_MOST_DRAWS = 60
_DRAWS_TO_DISMISS = 3  # an eigenvalue that is no larger than theirs
_OPERATIONS = 2e9  # the arithmetic that one test's draws may cost
_DEVIATIONS = 2.0  # above the draws' mean; about their 97th percentile
_BEYOND_DOUBT = 5.0  # deviations from the bar, at which the first few draws suffice
_CELLS_FOR_TAILS = 100_000


@stored("factor-count")
@dataclass(frozen=True, eq=False)
class FactorCount:
    count: int
    bars: np.ndarray  # what each eigenvalue had to exceed, as far as one was tested
    above_chance: int  # at least this many; more than `count` if too few items make up the rest
    basis: str = "shuffled"  # or, for rows that are not independent, a `DependentCount`'s

    @property
    def has_minor_factor(self) -> bool:
        return self.above_chance > self.count


def count_factors(
    matrix: np.ndarray,
    size: float,
    parallel: ParallelAnalysis,
    rows: WeightedRows | None,
    seed: int,
) -> FactorCount:
    """Go on from parallel analysis, while the next factor is both real and has items of its own.

    With many rows every shared wording is a real factor, hence the second condition.
    """
    count, most = parallel.count, len(matrix) // FEWEST_ITEMS
    bars = dict(enumerate(parallel.threshold[: max(count, 1)]))
    if not 0 < count <= most:
        return FactorCount(count, np.array(list(bars.values())), count)
    attenuation = Attenuation.of(rows.values, rows.cases) if rows else None
    underlying = attenuation.underlying(matrix) if attenuation else matrix
    if rows:
        size = max(size / _tail_weight(matrix, rows, seed), len(matrix) + 1)
    rng = np.random.default_rng(seed)

    def loadings(factors: int) -> np.ndarray:
        return extract(underlying, factors, "minres").loadings

    def needs_more_than(factors: int) -> bool:
        common = loadings(factors)
        implied = common @ common.T
        np.fill_diagonal(implied, 1.0)
        implied = attenuation.observed(implied) if attenuation else implied
        bars[factors] = _bar(implied, size, factors, parallel.observed[factors], rng)
        return bool(parallel.observed[factors] > bars[factors])

    # Parallel analysis takes ratings of unlike difficulty for a factor.
    while attenuation and count > 1 and not needs_more_than(count - 1):
        count -= 1
    real = count
    # With one factor too few, two may be blended so that neither has items, so one more is tried.
    while parallel.count <= real < min(most, count + 2) and needs_more_than(real):
        real += 1
        count = real if _all_have_items(loadings(real)) else count
    return FactorCount(count, np.array(list(bars.values()))[: real + 1], real)


def _all_have_items(loadings: np.ndarray) -> bool:
    homes = home_factors(rotate(loadings, "promax", starts=1).pattern)
    return bool(np.bincount(homes[homes >= 0], minlength=loadings.shape[1]).min() >= FEWEST_ITEMS)


def _bar(
    implied: np.ndarray, rows: float, rank: int, observed: float, rng: np.random.Generator
) -> float:
    """What the eigenvalue at this rank reaches in samples from the implied correlations."""
    columns, (values, vectors) = len(implied), np.linalg.eigh(implied)
    root, draws = vectors * np.sqrt(np.maximum(values, 0.0)), []
    spread, below = np.zeros_like(implied), np.tri(columns, k=-1, dtype=bool)
    for _ in range(int(np.clip(_OPERATIONS / (5 * columns**3), FEWEST_DRAWS, _MOST_DRAWS))):
        progress(1, "Counting the factors")
        # Bartlett's decomposition draws a sample's covariances without drawing its rows.
        spread[below] = rng.normal(size=columns * (columns - 1) // 2)
        np.fill_diagonal(spread, np.sqrt(rng.chisquare(rows - 1 - np.arange(columns))))
        lines = root @ spread
        lines /= np.linalg.norm(lines, axis=1, keepdims=True)
        draws.append(descending_eigenvalues(lines @ lines.T)[rank])
        if len(draws) >= _DRAWS_TO_DISMISS:
            mean, deviation = np.mean(draws), np.std(draws, ddof=1)
            bar = float(mean + max(_DEVIATIONS * deviation, MARGIN * mean))
            is_typical = observed < mean * (1 + MARGIN / 2)
            is_clear = (
                len(draws) >= FEWEST_DRAWS and abs(observed - bar) > _BEYOND_DOUBT * deviation
            )
            if is_typical or is_clear:
                break
    return bar


def _tail_weight(matrix: np.ndarray, rows: WeightedRows, seed: int) -> float:
    """How much more a correlation varies than among normal columns, as with careless answers."""
    sample = rows.sample(max(_CELLS_FOR_TAILS // len(matrix), 500), seed)
    cases, (mean, deviations) = sample.cases, moments(sample.values.T, sample.cases)
    with np.errstate(invalid="ignore", divide="ignore"):
        standardized = np.nan_to_num((sample.values - mean) / deviations)
    eigenvalues, vectors = np.linalg.eigh(matrix)
    squares = (standardized @ (vectors / np.sqrt(eigenvalues)) @ vectors.T) ** 2
    # A row's share of a weighted statistic's variance goes with the square of its weight.
    products = squares.sum(axis=1) ** 2 - np.sum(squares**2, axis=1)
    together = np.average(products, weights=None if cases is None else cases**2)
    variances = np.average(squares, axis=0, weights=cases)
    apart = variances.sum() ** 2 - np.sum(variances**2)
    return max(float(together / apart), 1.0)
