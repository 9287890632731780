"""Groups against what the map never saw: labels, the outcome, time and scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.data import averages
from dimred_core.data.identity import identifying_columns
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.column_arrays import moments
from dimred_core.data.strata import MOST_STRATA, strata
from dimred_core.data.table import Role
from dimred_core.data.weights import Weights, cases_of

_FALSE_ALARMS = 0.01  # over all of the columns compared


@dataclass(frozen=True, eq=False)
class Association:
    column: str
    is_measure: bool
    table: pd.DataFrame  # a line a group: each category's share, or a measure's quartiles
    strength: float  # from 0 to 1: Cramér's V, or the correlation ratio of ranks
    beyond_chance: bool


def outside_columns(prepared: Prepared) -> list[str]:
    names = prepared.named(Role.TARGET) + prepared.named(Role.LABEL, Role.DATE, Role.PROTECTED)
    identifying = identifying_columns(prepared)
    return [name for name in names if name not in identifying]


def associations(prepared: Prepared, labels: np.ndarray) -> tuple[Association, ...]:
    """One for each describing column that varies, the strongest first.

    These columns had no part in forming the groups, so an ordinary test is fair.
    """
    names = outside_columns(prepared)
    level = _FALSE_ALARMS / max(len(names), 1)
    found = (_associate(prepared.frame[name], labels, level, prepared.weights) for name in names)
    return tuple(
        sorted(filter(None, found), key=lambda one: (not one.beyond_chance, -one.strength))
    )


def mean_scores(
    scores: pd.DataFrame, labels: np.ndarray, weights: Weights | None = None
) -> pd.DataFrame:
    """Each group's mean on each column of `scores`, in standard deviations from the average."""
    center, deviation = moments(scores.to_numpy().T, cases_of(weights))
    shifts = (averages.by_group(averages.mean, scores, labels, weights) - center) / deviation
    return shifts.drop(index=-1, errors="ignore")


def _associate(
    column: pd.Series, labels: np.ndarray, level: float, weights: Weights | None
) -> Association | None:
    """The table is weighted. The strength and the test are of the rows as they are."""
    known = (labels >= 0) & column.notna().to_numpy()
    column, labels = column[known].reset_index(drop=True), labels[known]
    weights = weights and weights[known]
    distinct = column.nunique()
    if distinct < 2 or len(np.unique(labels)) < 2:
        return None
    if column.dtype.kind in "fiu" and distinct > MOST_STRATA:
        return _with_measure(column, labels, level, weights)
    counts = pd.crosstab(labels, strata(column))
    # Names and free text are not categories.
    if min(counts.shape) < 2 or counts.to_numpy().sum() < max(len(column) / 4, 2 * counts.shape[1]):
        return None
    given = weights.given if weights else np.ones(len(labels))
    sums = pd.crosstab(labels, strata(column), given, aggfunc="sum").reindex_like(counts).fillna(0)
    shares = sums.to_numpy() / np.bincount(labels, given)[counts.index, None]
    return _with_categories(str(column.name), counts, shares, level)


def _with_measure(
    column: pd.Series, labels: np.ndarray, level: float, weights: Weights | None
) -> Association:
    from scipy.special import chdtrc

    ranks = column.rank()
    explained = ranks.groupby(labels).transform("mean").var() / ranks.var()
    table = averages.by_group(_quartiles, column.to_frame(), labels, weights)
    chance = chdtrc(len(table) - 1, (len(column) - 1) * explained)  # Kruskal and Wallis
    table.columns = ["Lower quartile", "Median", "Upper quartile"]
    return Association(str(column.name), True, table, float(np.sqrt(explained)), chance < level)


def _quartiles(column: pd.DataFrame, weights: Weights | None) -> pd.Series:
    return pd.Series(averages.quantiles(column, [0.25, 0.5, 0.75], weights)[:, 0])


def _with_categories(
    name: str, counts: pd.DataFrame, shares: np.ndarray, level: float
) -> Association:
    from scipy.special import chdtrc, xlogy

    cells = counts.to_numpy()
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()
    pearson = np.sum((cells - expected) ** 2 / expected)
    # In thin cells the two statistics err in different ways, so the smaller is believed.
    statistic = min(pearson, 2 * xlogy(cells, cells / expected).sum())
    freedom = (cells.shape[0] - 1) * (cells.shape[1] - 1)
    strength = np.sqrt(max(pearson - freedom, 0) / (cells.sum() * (min(cells.shape) - 1)))
    table = pd.DataFrame(shares, counts.index.to_numpy(), list(counts.columns))
    return Association(name, False, table, float(strength), chdtrc(freedom, statistic) < level)
