"""The target in each of some parts of the rows, and whether they differ by more than chance."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from dimred_core.analyses.prediction.target import read_target
from dimred_core.data.dependence import Dependence
from dimred_core.data.prepare import Prepared
from dimred_core.data.privacy import may_describe
from dimred_core.data.thinning import thinned
from dimred_core.notes import amount, percent

FALSE_ALARMS = 0.01  # over all of the comparisons made
_EVENTS = {"yes", "y", "true", "1"}


@dataclass(frozen=True, eq=False)
class KnownTarget:
    """The rows that have a value of the target."""

    name: str
    classes: tuple[str, ...]  # none for an amount
    positions: np.ndarray  # among the prepared rows
    values: np.ndarray  # amounts, or positions in `classes`
    ranks: np.ndarray  # of amounts, so that one wild value decides no test
    cases: np.ndarray  # how much each row counts
    is_evidence: np.ndarray  # marks rows that are nearly independent of each other

    @property
    def event(self) -> int | None:
        """Of two classes, the one that people count: a yes, or else the rarer."""
        if len(self.classes) != 2:
            return None
        yes = (at for at, name in enumerate(self.classes) if name.lower() in _EVENTS)
        return next(yes, int(self.values.mean() <= 0.5))

    def label(self, column: int) -> str:
        """What a column of `Contrast.figures` holds."""
        return f"{self.name} = {self.classes[column]}" if self.classes else f"average {self.name}"

    def subject(self, column: int) -> str:
        """The same, for a sentence."""
        return f"the {'share with ' * bool(self.classes)}{self.label(column)}"

    def show(self, figure: float) -> str:
        return percent(figure) if self.classes else amount(figure, 3)

    def at(self, kept: np.ndarray) -> "KnownTarget":
        arrays = ("positions", "values", "ranks", "cases", "is_evidence")
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})


@dataclass(frozen=True, eq=False)
class Contrast:
    target: KnownTarget
    # Parts by classes, as shares; or by one column of means. NaN where too few rows are behind it.
    figures: np.ndarray
    overall: np.ndarray
    rows: np.ndarray  # in each part
    strength: float  # from 0 to 1: Cramér's V, or the correlation ratio of ranks
    chance: float  # of so large a difference between parts that are alike

    def widest(self, fewest: int = 0) -> tuple[int, int, int] | None:
        """The column that differs most, with its lowest and highest part of at least this size."""
        parts = np.flatnonzero(~np.isnan(self.figures[:, 0]) & (self.rows >= fewest))
        if len(parts) < 2:
            return None
        column = self.target.event
        if column is None:
            column = int(np.ptp(self.figures[parts], axis=0).round(9).argmax())
        line = self.figures[parts, column]
        # Of parts that tie, those furthest apart: of a number's bands, its two ends.
        ends = product(parts[line == line.min()].tolist(), parts[line == line.max()].tolist())
        return column, *max(ends, key=lambda pair: abs(pair[0] - pair[1]))


def known_target(prepared: Prepared, name: str, kind: str, dependence: Dependence) -> KnownTarget:
    """`dependence` is of the same prepared rows."""
    target = read_target(prepared, name, prepared.rows, kind)
    positions = np.searchsorted(prepared.rows, target.rows)
    return known_values(prepared, name, target.classes, positions, target.values, dependence)


def known_values(
    prepared: Prepared,
    name: str,
    classes: tuple[str, ...],
    positions: np.ndarray,
    values: np.ndarray,
    dependence: Dependence,
) -> KnownTarget:
    """Any column that is to be compared between parts of the rows, as a target is."""
    is_evidence = np.ones(len(positions), bool)
    if dependence:
        independent = thinned(prepared, dependence.unit, dependence.time).independent
        is_evidence = is_evidence if independent is None else np.isin(positions, independent)
    if dependence.units is not None:
        units = pd.Series(dependence.units[positions])
        # An outcome of the unit itself, such as a diagnosis, is seen once however many its rows.
        if pd.Series(values).groupby(units).nunique().mean() < 1.1:
            is_evidence = ~units.duplicated().to_numpy()
    cases = (
        np.ones(len(positions)) if prepared.weights is None else prepared.weights[positions].cases
    )
    ties = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(ties, cases)
    ranks = (np.cumsum(sizes) - sizes / 2)[ties]
    return KnownTarget(name, classes, positions, values, ranks, cases, is_evidence)


def contrast(target: KnownTarget, parts: np.ndarray, count: int) -> Contrast:
    """`parts` gives each of the target's rows a part from 0 to `count` - 1, or -1 for none."""
    sums, sizes = _sums(target, target.values, parts + 1, count + 1, target.cases)
    rows = np.bincount(parts + 1, minlength=count + 1)[1:]
    is_shown = np.array([may_describe(size) for size in rows])
    figures = sums[1:] / np.where(is_shown, sizes[1:], np.nan)[:, None]
    strength, chance = _test(target, parts, count)
    return Contrast(target, figures, sums.sum(axis=0) / sizes.sum(), rows, strength, chance)


def _sums(
    target: KnownTarget, values: np.ndarray, parts: np.ndarray, count: int, cases: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each part: its cases in each class, or the sum of its amounts; and all of its cases."""
    if not (width := len(target.classes)):
        sums = np.bincount(parts, cases * values, count)[:, None]
    else:
        sums = np.bincount(parts * width + values, cases, count * width).reshape(count, width)
    return sums, np.bincount(parts, cases, count)


def _test(target: KnownTarget, parts: np.ndarray, count: int) -> tuple[float, float]:
    from scipy.special import chdtrc, xlogy

    used = target.is_evidence & (parts >= 0)
    values, cases = (target.values if target.classes else target.ranks)[used], target.cases[used]
    if len(values) < 3 or np.ptp(values) == 0 or np.ptp(parts[used]) == 0:
        return 0.0, 1.0
    sums, sizes = _sums(target, values, parts[used], count, cases)
    sums, sizes, total = sums[sizes > 0], sizes[sizes > 0], sizes.sum()
    sums = sums[:, sums.any(axis=0)]
    expected = np.outer(sizes, sums.sum(axis=0)) / total
    if target.classes:
        explained = np.sum((sums - expected) ** 2 / expected)
        # In thin cells Pearson's statistic and the likelihood ratio err in different ways.
        statistic = min(explained, 2 * xlogy(sums, sums / expected).sum())
        freedom, most = (len(sums) - 1) * (sums.shape[1] - 1), total * (min(sums.shape) - 1)
    else:  # Kruskal and Wallis
        spread = cases @ (values - sums.sum() / total) ** 2
        explained = statistic = (total - 1) * np.sum((sums - expected).T ** 2 / sizes) / spread
        freedom, most = len(sums) - 1, total - 1
    return float(np.sqrt(max(explained - freedom, 0) / most)), float(chdtrc(freedom, statistic))
