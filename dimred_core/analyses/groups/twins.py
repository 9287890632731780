"""Are two sets of rows separate populations, even though they touch?

The null is one population: each column has its own shape but a single hump, and the columns are
correlated through a normal copula. Twins of the rows are drawn from it. The statistic is how far
apart the two sides of a straight cut lie, once the cut has been turned to its best advantage, in
the rows and in each twin alike.

Yes-or-no columns that agree closely give twins with two humps, and such twins are not one
population. So the bar is never set above that of the flattest single hump, an even spread, which is
also the null of Hartigan's dip test.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.groups.copula import one_population
from dimred_core.analyses.groups.space import leading_scores

MOST_ROWS = 1_000  # With more, any slight departure from a normal copula would count.
# Simulated on the groupless families of the calibration. The cut was chosen among several, so z
# runs higher than a normal score would.
Z_NEEDED = 3.7
_MORE_IF_SMALL = 20  # over the smaller set's rows: a few rows can be picked in many more ways
_LEAST_SPREAD = (
    0.03  # of the twins' log separations: to pass is then to be at least 12% further apart
)
_LEAST_SEPARATION = 3.1  # One normal cloud cut in half gives 2.65.
_EVEN_SPREAD = 12**0.5  # its separation when it is cut in half
_BALANCED = 0.25  # A smaller side may be a tail, of which an even spread says nothing.
_MANY_COLUMNS = 6
_SAME_CUT = 0.8  # of each set must stay on its side when the cut is turned
_TWINS = (8, 32)  # for a first look, and for a close call
_DIMENSIONS = (2, 5)
_TURNS = 4


@dataclass(frozen=True)
class TwinTest:
    found: bool
    separation: float  # of the cut's two sides, in their own standard deviations (Ashman's D)
    expected: float  # the same in the twins
    z: float


NOT_TESTED = TwinTest(False, 0.0, 0.0, 0.0)


def against_twins(
    values: np.ndarray,
    smoothed: np.ndarray,
    steps: np.ndarray,
    known: np.ndarray,
    second: np.ndarray,
) -> TwinTest:
    """`smoothed` is `values` with each discrete column spread over its step. Others have 0."""
    scores = leading_scores(smoothed, *_DIMENSIONS, spare=1)
    squares = (scores**2).sum(axis=0)
    if not squares.all():
        return NOT_TESTED
    start = (scores[second].mean(axis=0) - scores[~second].mean(axis=0)) / np.sqrt(squares)
    size, rng = int(second.sum()), np.random.default_rng(0)
    (separation,), (side,) = _best_cuts(scores[None], start, size)
    if (
        separation < _LEAST_SEPARATION
        or min(side[second].mean(), 1 - side[~second].mean()) < _SAME_CUT
    ):
        return NOT_TESTED
    axes = (smoothed - smoothed.mean(axis=0)).T @ scores / squares
    population = one_population(values, steps > 0, known)
    rounding = (rng.uniform(-0.5, 0.5, values.shape) * steps) @ axes

    def twins(count: int) -> np.ndarray:
        return _best_cuts(population.draws(rng, count, axes) + rounding, start, size)[0]

    def even_spreads(count: int) -> np.ndarray:
        drawn = rng.normal(size=(count, *scores.shape))
        drawn[:, :, 0] = rng.uniform(-np.sqrt(3), np.sqrt(3), drawn.shape[:2])
        return _best_cuts(drawn, np.eye(scores.shape[1])[0], size)[0]

    smaller = min(size, len(second) - size)
    needed = Z_NEEDED + _MORE_IF_SMALL / smaller
    test = _compared(float(separation), twins, needed, _LEAST_SPREAD)
    if test.found or test.expected < _EVEN_SPREAD or smaller < _BALANCED * len(second):
        return test
    shift = (values[second].mean(axis=0) - values[~second].mean(axis=0)) ** 2
    if shift.sum() ** 2 >= _MANY_COLUMNS * (shift**2).sum():
        # So many steps add up to a smooth scale, and spreading them would only blur it.
        (separation,), _ = _best_cuts((values @ axes)[None], start, size)
    return _compared(float(separation), even_spreads, needed, 0.0)


def _compared(
    separation: float, simulate: Callable[[int], np.ndarray], needed: float, least_spread: float
) -> TwinTest:
    null = np.empty(0)
    for count in _TWINS:
        null = np.r_[null, np.log(simulate(count - len(null)))]
        z = float((np.log(separation) - null.mean()) / max(null.std(ddof=1), least_spread))
        if not needed / 2 < z < 1.75 * needed:
            break
    return TwinTest(z >= needed, separation, float(np.exp(null.mean())), z)


def _best_cuts(tables: np.ndarray, start: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """In each table, cut off `size` rows, turn the line to join the sides' means, and repeat."""
    centered = tables - tables.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(centered.mT @ centered)
    whitened = centered @ (axes / np.sqrt(np.maximum(variances, 1e-12))[:, None]) @ axes.mT
    lines, rest = np.tile(start, (len(tables), 1)), tables.shape[1] - size
    for _ in range(_TURNS + 1):
        places = (whitened @ lines[:, :, None])[:, :, 0]
        ordered = np.partition(places, rest, axis=1)
        sides = places >= ordered[:, [rest]]
        lines = (sides[:, None, :] @ whitened)[:, 0]
    low, high = ordered[:, :rest], ordered[:, rest:]
    spread = np.sqrt((low.var(axis=1) + high.var(axis=1)) / 2)
    return (high.mean(axis=1) - low.mean(axis=1) + 1e-12) / (spread + 1e-12), sides
