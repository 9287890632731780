"""What sets some rows apart from the rest, in the original columns and units.

There are no p-values: rows that were picked for differing will always differ significantly.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.analyses.groups.rules import GroupRule, find_rule
from dimred_core.cache import stage
from dimred_core.data import averages
from dimred_core.data.correlation import standard_ranks
from dimred_core.data.counts.preparer import CountsPreparer
from dimred_core.data.features import naming_features
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.data.weights import Weights
from dimred_core.errors import DimredError
from dimred_core.methods.neighbors import nearest
from dimred_core.notes import Note, info

_ROWS_A_SIDE = (500, 10_000)  # for the widest tables, and for narrow ones
_MOST_CELLS = 2_000_000
_MOST_SPARSE_COLUMNS = 1_000
_SHOWN = 6  # columns whose distributions are kept
_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_DRIVER_ROWS, _DRIVER_NEIGHBORS = 2_000, 15


@dataclass(frozen=True, eq=False)
class Profile:
    size: int
    others: int
    # By column, the largest first: effect (the difference in means, in the column's standard
    # deviations), mean, median, rest_mean, rest_median, flag (whether it is only 0 or 1), source
    # (the table's column) and level (of a category, or else "").
    effects: pd.DataFrame
    quantiles: dict[str, np.ndarray]  # of the first measures: 5% to 95%, for the rows and the rest
    rule: GroupRule | None
    notes: tuple[Note, ...] = ()
    luck: float = 0.0  # the standard error of an effect, had the rows been picked at random


@stage
def profile(prepared: Prepared, members: np.ndarray, with_rule: bool = True) -> Profile:
    """Describe some prepared rows, given as a mask or as positions, against all the others."""
    chosen = np.zeros(len(prepared.rows), bool)
    chosen[members] = True
    if chosen.all() or not chosen.any():
        raise DimredError("Choose some of the rows, but not all, to compare with the rest.")
    sides = [np.flatnonzero(chosen), np.flatnonzero(~chosen)]
    most = int(np.clip(_MOST_CELLS // len(prepared.columns), *_ROWS_A_SIDE))
    ours, theirs = (side[sample_rows(len(side), most, 0)] for side in sides)
    values = in_original_units(prepared, np.r_[ours, theirs])
    inside = np.arange(len(values)) < len(ours)
    halves = slice(len(ours)), slice(len(ours), None)
    whole = prepared.weights
    given = whole.given / whole.given.mean() if whole else np.ones(len(chosen))
    stands_for = given[np.r_[ours, theirs]]
    for side, rows in zip((inside, ~inside), sides, strict=True):
        stands_for[side] *= given[rows].sum() / stands_for[side].sum()
    weights = (whole and whole[ours], whole and whole[theirs])
    effects = _effects(values, halves, weights, float(np.average(chosen, weights=given)))
    levels = category_levels(prepared)
    sources = (levels.get(name, (name, "")) for name in effects.index)
    effects["source"], effects["level"] = zip(*sources, strict=True)
    shown = values[effects.index[~effects["flag"]][:_SHOWN]]
    by_side = [
        averages.quantiles(shown.iloc[half], _QUANTILES, own)
        for half, own in zip(halves, weights, strict=True)
    ]
    quantiles = dict(zip(shown.columns, np.transpose(by_side, (2, 0, 1)), strict=True))
    sampled = info(
        "profile-from-sample", f"The profile rests on at most {most:,} random rows from each side."
    )
    notes = (sampled,) if len(values) < len(chosen) else ()
    rule = find_rule(values, inside, stands_for) if with_rule else None
    luck = np.sqrt(sum(1 / (whole[rows].size if whole else len(rows)) for rows in sides))
    return Profile(len(sides[0]), len(sides[1]), effects, quantiles, rule, notes, float(luck))


@stage
def layout_drivers(prepared: Prepared, points: np.ndarray) -> pd.Series:
    """For each column, largest first, the share of its variation that a map position tells.

    A row's rank is predicted from its neighbours on the map, so curved patterns count too.
    """
    rows = sample_rows(len(points), _DRIVER_ROWS, 0)
    cells = in_original_units(prepared, rows)
    scores = standard_ranks(cells.to_numpy())
    k = min(_DRIVER_NEIGHBORS, max(1, len(rows) // 5))
    guesses = sum(scores[near] for near in nearest(np.array(points[rows], float), k).indices.T) / k
    shares = np.maximum(np.mean(scores**2 - (scores - guesses) ** 2, axis=0), 0)
    return pd.Series(shares, cells.columns).sort_values(ascending=False, kind="stable")


def category_levels(prepared: Prepared) -> dict[str, tuple[str, str]]:
    """For each prepared column that stands for a level, its category and that level."""
    return {
        name: (category.column, level)
        for category in prepared.preparer.categories
        for name, level in zip(category.names, category.levels, strict=True)
    }


def in_original_units(
    prepared: Prepared, positions: np.ndarray, only: pd.Index | None = None
) -> pd.DataFrame:
    """The analysed columns as they were read, gaps included. A category's level is 0 or 1."""
    if prepared.matrix:
        raise DimredError(f"A {prepared.matrix} matrix has no columns that describe its rows.")
    if features := naming_features(prepared):
        return features.commonest(positions, _MOST_SPARSE_COLUMNS)
    names = pd.Index(prepared.columns)
    if not isinstance(prepared.values, np.ndarray):
        return _commonest_sparse_columns(prepared, positions, names if only is None else only)
    wanted = np.arange(len(names)) if only is None else names.get_indexer(only)
    is_number = wanted < len(prepared.preparer.numbers)
    cells = np.empty((len(positions), len(wanted)), order="F")
    cells[:, is_number] = prepared.frame[names[wanted[is_number]]].iloc[positions].to_numpy(float)
    if isinstance(preparer := prepared.preparer, CountsPreparer):  # at one total for all rows
        cells = preparer.restore(prepared.values[positions])[:, wanted].round(9)
    cells[:, ~is_number] = prepared.values[np.ix_(positions, wanted[~is_number])] > 0
    return pd.DataFrame(cells, columns=names[wanted], copy=False)


def _commonest_sparse_columns(
    prepared: Prepared, positions: np.ndarray, names: pd.Index
) -> pd.DataFrame:
    table = prepared.table
    analysed = pd.Index(table.sparse_columns).get_indexer(names)
    cells = table.sparse[prepared.rows[positions]][:, analysed]
    filled = np.bincount(cells.indices, minlength=len(analysed))
    kept = np.sort(np.argsort(-filled, kind="stable")[:_MOST_SPARSE_COLUMNS])
    return pd.DataFrame(cells[:, kept].toarray(), columns=names[kept], dtype=float)


def _effects(
    values: pd.DataFrame,
    halves: tuple[slice, slice],
    weights: tuple[Weights | None, Weights | None],
    share: float,
) -> pd.DataFrame:
    # One entry error would otherwise swell a column's deviation and hide its effect.
    cells = values.to_numpy()
    known = np.count_nonzero(~np.isnan(cells), axis=0)
    trimmed = np.minimum(known // 500, min(len(cells[half]) for half in halves) // 20)
    low, high = _nth_lowest(cells, trimmed), -_nth_lowest(-cells, trimmed)
    tame = pd.DataFrame(np.clip(cells, low, high), columns=values.columns, copy=False)

    def of_both(average: averages.Average, frame: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        return average(frame.iloc[halves[0]], weights[0]), average(
            frame.iloc[halves[1]], weights[1]
        )

    centers, variances = of_both(averages.mean, tame), of_both(averages.variance, tame)
    means, medians = of_both(averages.mean, values), of_both(averages.median, values)
    difference = centers[0] - centers[1]
    within = share * variances[0] + (1 - share) * variances[1]
    deviation = np.sqrt(within + share * (1 - share) * difference**2)
    effects = pd.DataFrame(
        {
            "effect": (difference / deviation).where(high > low).fillna(0),
            "mean": means[0],
            "median": medians[0],
            "rest_mean": means[1],
            "rest_median": medians[1],
            "flag": ((cells == 0) | (cells == 1) | np.isnan(cells)).all(axis=0),
        }
    )
    return effects.sort_values("effect", key=np.abs, ascending=False, kind="stable")


def _nth_lowest(cells: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Of each column. The same place in a sample bounds it, so only the cells below are sorted."""
    limits = np.sort(cells[:: max(1, len(cells) // (30 * places.max() + 30))], axis=0)
    limits = limits[np.minimum(places, len(limits) - 1), np.arange(len(places))]
    limits = np.where(np.isnan(limits), np.fmax.reduce(cells, axis=0), limits)
    lowest = (np.sort(x[x < limit]) for x, limit in zip(cells.T, limits, strict=True))
    return np.array(
        [
            np.append(x, top)[min(at, len(x))]
            for x, top, at in zip(lowest, limits, places, strict=True)
        ]
    )
