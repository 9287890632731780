"""Groups against what the map never saw: labels, the outcome, time and scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.analyses.correlates.contrast import FALSE_ALARMS, contrast, known_values
from dimred_core.data import averages
from dimred_core.data.dependence import Dependence, RowSettings, find_dependence
from dimred_core.data.identity import identifying_columns
from dimred_core.data.names import NONE
from dimred_core.data.prepare import Prepared
from dimred_core.data.reasons import Reason
from dimred_core.data.steps.column_arrays import moments
from dimred_core.data.strata import MOST_STRATA, strata
from dimred_core.data.table import Role
from dimred_core.data.weights import Weights, cases_of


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


def associations(
    prepared: Prepared, labels: np.ndarray, unit: str | None = None, time: str | None = None
) -> tuple[Association, ...]:
    """One for each describing column that varies, the strongest first.

    These columns had no part in forming the groups, so they can be tested as a target is.
    `unit` and `time` are the columns by which the rows hang together.
    """
    names = outside_columns(prepared)
    level = FALSE_ALARMS / max(len(names), 1)
    dependence = find_dependence(prepared, RowSettings(unit or NONE, time or NONE))
    found = (
        # Of the unit's own column, whether its rows go together is the very question.
        _associate(prepared, name, labels, level, Dependence() if name == unit else dependence)
        for name in names
    )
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
    prepared: Prepared, name: str, labels: np.ndarray, level: float, dependence: Dependence
) -> Association | None:
    known = np.flatnonzero((labels >= 0) & prepared.frame[name].notna().to_numpy())
    column, labels = prepared.frame[name].iloc[known].reset_index(drop=True), labels[known]
    weights, distinct = prepared.weights and prepared.weights[known], column.nunique()
    if distinct < 2 or len(np.unique(labels)) < 2:
        return None
    classes: tuple[str, ...] = ()
    is_coded = prepared.table.by_name[name].why in (Reason.CODES, Reason.CATEGORY_CODES)
    if is_coded and column.dtype.kind in "fiu":  # which have no median, and no ranges
        column = column.astype("int64").astype("str")
    if is_measure := column.dtype.kind in "fiu" and distinct > MOST_STRATA:
        table, values = _quartiles_by_group(column, labels, weights), column.to_numpy(float)
    else:
        levels = strata(column)
        if (shares := _shares_by_group(levels, labels, weights)) is None:
            return None
        table, classes, is_listed = shares, tuple(levels.categories), levels.codes >= 0
        known, labels, values = (x[is_listed] for x in (known, labels, levels.codes.astype(int)))
    target = known_values(prepared, name, classes, known, values, dependence)
    tested = contrast(target, labels, labels.max() + 1)
    return Association(name, is_measure, table, tested.strength, tested.chance < level)


def _quartiles_by_group(
    column: pd.Series, labels: np.ndarray, weights: Weights | None
) -> pd.DataFrame:
    def quartiles(cells: pd.DataFrame, own: Weights | None) -> pd.Series:
        return pd.Series(averages.quantiles(cells, [0.25, 0.5, 0.75], own)[:, 0])

    table = averages.by_group(quartiles, column.to_frame(), labels, weights)
    return table.set_axis(["Lower quartile", "Median", "Upper quartile"], axis=1)


def _shares_by_group(
    levels: pd.Categorical, labels: np.ndarray, weights: Weights | None
) -> pd.DataFrame | None:
    """None for names and free text, which are not categories."""
    counts = pd.crosstab(labels, levels)
    if min(counts.shape) < 2 or counts.to_numpy().sum() < max(len(levels) / 4, 2 * counts.shape[1]):
        return None
    given = weights.given if weights else np.ones(len(labels))
    sums = pd.crosstab(labels, levels, given, aggfunc="sum").reindex_like(counts).fillna(0)
    shares = sums.to_numpy() / np.bincount(labels, given)[counts.index, None]
    return pd.DataFrame(shares, counts.index.to_numpy(), list(counts.columns))
