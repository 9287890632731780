"""The prepared columns, made safe to look for groups in.

Rounding leaves a gap between each two values, a discrete column leaves one between its levels, one
fact may fill many columns, and copies of a row look like a crowd. None of these is a group.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred_core.analyses.groups.cells import (
    facts_once,
    filled_cells,
    levels_and_rounding,
    not_copies,
    recodes_joined,
    sorted_columns,
    tame_limits,
)
from dimred_core.methods.pca import principal_axes
from dimred_core.methods.svd import truncated_svd
from dimred_core.stored import stored

_DIMENSIONS = 64
_COLUMNS_FOR_TWINS = 200
_MOSTLY_HEAPED = 0.3  # A few filled or capped cells do not make a measurement discrete.
_BEYOND_DISCRETE = 0.3  # of the squared distance between two sets' centres


@stored("group-projection")
@dataclass(frozen=True, eq=False)
class GroupProjection:
    """The way from any prepared rows to a space's features."""

    heaviest: np.ndarray | None  # the columns of a sparse table that are taken as they are
    others: np.ndarray | None  # all of its columns by the leading axes of the rest
    low: np.ndarray
    high: np.ndarray
    axes: np.ndarray
    center: np.ndarray

    def columns(self, values: Any) -> np.ndarray:
        return _dense(values, self.heaviest, self.others)

    def features(self, columns: np.ndarray) -> np.ndarray:
        return (np.clip(columns, self.low, self.high) - self.center) @ self.axes


@dataclass(frozen=True, eq=False)
class Space:
    projection: GroupProjection
    features: np.ndarray  # rows by at most 64 principal axes, with rounding undone
    counted: np.ndarray  # marks the rows that are evidence: all but surplus copies
    values: np.ndarray  # rows by columns, with each fact once and wild cells drawn in
    rounding: np.ndarray  # each column's step
    smoothed: np.ndarray  # `values`, each spread over its step
    filled: np.ndarray  # marks the cells heaped on a measurement's median, as filled gaps are
    axes: np.ndarray  # columns by axes, from `smoothed` to `features`
    origins: np.ndarray  # each column's position among the prepared ones, or -1
    telling: np.ndarray  # positions of the columns that the leading axes rest on most
    discrete: np.ndarray  # positions of the columns with few levels or a heaped value
    levels: np.ndarray  # rows by those: which level or heaped value it is, from 1, or else 0
    sources: np.ndarray  # for each of those, a number that the levels of one category share

    def discrete_among(self, rows: np.ndarray) -> np.ndarray:
        return self.discrete[(self.levels[rows] > 0).mean(axis=0) > _MOSTLY_HEAPED]

    def dividing(self, rows: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The columns of the two discrete inputs that most divide two sets of rows.

        If they are nearly all of the difference, every column is given: a price that follows a
        flag is the same fact again.
        """
        if not len(self.discrete):
            return self.discrete
        means, variances, heaped = np.stack(
            [self._discrete_in(rows[x]) for x in (~second, second)], 1
        )
        shifts = (means[0] - means[1]) ** 2
        effect = shifts / (variances.sum(axis=0) + 1e-12) * (heaped.max(axis=0) > _MOSTLY_HEAPED)
        strongest = self.sources[np.argsort(-effect)[: np.count_nonzero(effect)]]
        out = np.isin(self.sources, list(dict.fromkeys(strongest))[:2])
        between = self.features[rows[second]].mean(0) - self.features[rows[~second]].mean(0)
        if shifts[out].sum() > (1 - _BEYOND_DISCRETE) * (between @ between):
            return np.arange(self.values.shape[1])
        return self.discrete[out]

    def _discrete_in(self, rows: np.ndarray) -> np.ndarray:
        """Each discrete column's mean, variance and share of heaped cells."""
        cells = self.values.take(rows, axis=0)
        cells -= (means := cells.mean(axis=0))
        variances = np.einsum("ij,ij->j", cells, cells) / len(rows)
        heaped = np.count_nonzero(self.levels.take(rows, axis=0), axis=0) / len(rows)
        return np.array([means[self.discrete], variances[self.discrete], heaped])

    def without(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The features of some rows, less what some columns add to them."""
        if not len(columns):
            return self.features[rows]
        kept = self.features[rows] - self.smoothed[np.ix_(rows, columns)] @ self.axes[columns]
        return np.where(np.abs(kept) < 1e-9, 0, kept)


def group_space(prepared_values: Any, sources: tuple[str, ...]) -> Space:
    """`sources` names the table's column that each prepared one came from."""
    heaviest, others = _narrowing(prepared_values)
    cells = _dense(prepared_values, heaviest, others)
    origins = np.arange(cells.shape[1])
    if heaviest is not None:
        origins = np.r_[heaviest, np.full(cells.shape[1] - len(heaviest), -1)]
    counted, ordered = not_copies(cells), sorted_columns(cells)
    levels, rounding = levels_and_rounding(cells, ordered, counted)
    is_discrete = np.count_nonzero(levels, axis=0) > 0
    filled = filled_cells(cells, ordered, levels)
    low, high = tame_limits(ordered, levels)
    cells = np.clip(cells, low, high)
    center = cells.mean(axis=0)
    cells -= center
    inputs = np.unique(np.array(sources)[origins], return_inverse=True)[1]
    kept, gains, mends = facts_once(cells, np.flatnonzero(is_discrete & (origins >= 0)), inputs)
    gains /= np.sqrt(np.mean(cells**2)) or 1
    for column, fact, slope in mends:
        cells[:, column] -= slope * cells[:, fact]
    values, rounding = np.ascontiguousarray((cells * gains)[:, kept]), (rounding * gains)[kept]
    smoothed = values + rounding * np.random.default_rng(0).uniform(-0.5, 0.5, values.shape)
    axes = principal_axes(smoothed, min(_DIMENSIONS, len(values) - 1, len(kept))).weights
    features = smoothed @ axes
    whole_way = np.zeros((len(gains), axes.shape[1]))
    whole_way[kept] = gains[kept, None] * axes
    for column, fact, slope in mends:
        whole_way[fact] -= slope * whole_way[column]
    discrete = kept[is_discrete[kept] & (origins[kept] >= 0)]
    explained = axes[:, :20] ** 2 @ features[:, :20].var(axis=0)
    return Space(
        projection=GroupProjection(heaviest, others, low, high, whole_way, center),
        features=features,
        counted=counted,
        values=values,
        rounding=rounding,
        smoothed=smoothed,
        filled=filled[:, kept],
        axes=axes,
        origins=origins[kept],
        telling=np.sort(np.argsort(-explained)[:_COLUMNS_FOR_TWINS]),
        discrete=np.searchsorted(kept, discrete),
        levels=np.ascontiguousarray(levels[:, discrete]),
        sources=recodes_joined(levels[:, discrete], inputs[discrete]),
    )


def leading_scores(features: np.ndarray, fewest: int, most: int, spare: int) -> np.ndarray:
    """Principal scores on the axes that stand above the noise, and on `spare` more."""
    centered = features - features.mean(axis=0)
    variances, axes = np.linalg.eigh(centered.T @ centered)
    variances, axes = variances[::-1], axes[:, ::-1]
    rank = max(1, int(np.count_nonzero(variances > 1e-10 * variances[0])))
    # The edge of Marchenko and Pastur's law, with the median axis taken as noise.
    edge = np.median(variances[:rank]) * (1 + np.sqrt(rank / len(features))) ** 2
    wanted = np.clip(np.count_nonzero(variances > 1.1 * edge) + spare, min(fewest, most), most)
    return centered @ axes[:, : min(wanted, rank)]


def _narrowing(values: Any) -> tuple[np.ndarray | None, np.ndarray | None]:
    """A sparse table gives its heaviest columns as they are, then the leading axes of the rest."""
    if isinstance(values, np.ndarray):
        return None, None
    order = np.argsort(-np.ravel(values.power(2).sum(axis=0)), kind="stable")
    heaviest, rest = order[:_DIMENSIONS], order[_DIMENSIONS:]
    if not values[:, rest].count_nonzero():
        return heaviest, None
    weights = truncated_svd(values[:, rest], _DIMENSIONS, 0).weights
    others = np.zeros((len(order), weights.shape[1]), np.float32)
    others[rest] = weights
    return heaviest, others


def _dense(values: Any, heaviest: np.ndarray | None, others: np.ndarray | None) -> np.ndarray:
    if heaviest is None:
        return np.nan_to_num(np.array(values, float), copy=False)
    head = values[:, heaviest].toarray().astype(float)
    return head if others is None else np.hstack([head, values @ others])
