"""What is remembered of the training rows, so that new rows can be checked without them.

One part of the rows fits the cloud's shape and another is measured against it. That second part
is then as much a stranger as a fresh row is, which is what keeps false alarms rare.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from dimred_core.analyses.drift.geometry import Geometry, center_and_spread, fit_geometry
from dimred_core.analyses.drift.quantile_test import ReferenceQuantiles, reference_quantiles
from dimred_core.cache import stage
from dimred_core.data.copies import record_numbers
from dimred_core.data.prepare import Prepared, Preparer
from dimred_core.data.steps.filling import Filling
from dimred_core.data.table import Table
from dimred_core.methods.result import Result
from dimred_core.stored import stored

_FEWEST_ROWS = 4
_MOST_ROWS, _MOST_CELLS = 20_000, 1_000_000
_MOST_ANCHORS = 2_000
_MOST_SPARSE_COLUMNS = 2_000


@stored("remoteness")
@dataclass(frozen=True, eq=False)
class Remoteness:
    """How far training rows lie from the anchors."""

    reference: ReferenceQuantiles
    limit: float  # a row beyond this is unlike the training rows


@stored("drift-baseline")
@dataclass(frozen=True, eq=False)
class Baseline:
    columns: tuple[str, ...]  # those that are watched
    positions: np.ndarray  # of these among the prepared columns
    complete_only: bool  # rows with a gap were left out of the fit
    copies: float  # how many times the source writes each record
    center: np.ndarray
    spread: np.ndarray
    gaps: np.ndarray  # in each column, among `gap_rows` rows
    gap_rows: int
    lone_levels: np.ndarray  # categories seen once: about as many rows will bring a new one
    values: ReferenceQuantiles
    geometry: Geometry
    scores: ReferenceQuantiles
    error: ReferenceQuantiles
    surprise: ReferenceQuantiles
    from_rows: Remoteness | None
    from_center: Remoteness

    @property
    def keeps_rows(self) -> bool:
        return self.from_rows is not None

    @property
    def remoteness(self) -> Remoteness:
        return self.from_rows or self.from_center

    def without_rows(self) -> Self:
        """The same check with no training row in it: distance is then taken from the centre."""
        return replace(self, geometry=_centered(self.geometry), from_rows=None)


@stage
def drift_baseline(prepared: Prepared, result: Result, anonymous: bool = False) -> Baseline | None:
    """The baseline, or None for a matrix or a handful of rows.

    An `anonymous` one holds no row, and no cell of one.
    """
    if prepared.matrix or len(prepared.rows) < _FEWEST_ROWS:
        return None
    rng, table, preparer = np.random.default_rng(0), prepared.table, result.preparer
    positions = (
        _most_used(prepared.values) if preparer.is_sparse else np.arange(len(result.columns))
    )
    size = min(len(prepared.rows), _MOST_ROWS, max(1_000, _MOST_CELLS // len(positions)))

    def draw(among: np.ndarray | int) -> np.ndarray:
        return dense(unfilled(preparer, table, rng.choice(among, size, replace=False)), positions)

    sample = _without_copies(draw(prepared.rows))
    complete_only = prepared.preparation.missing == "drop"
    gaps = np.isnan(draw(len(table.frame)) if complete_only else sample)

    half = min(len(sample) // 2, _MOST_ANCHORS)
    geometry = fit_geometry(
        sample[:half], result.points.shape[1], prepared.preparation.scaling == "none"
    )
    held_out = sample[half : 2 * half]
    strays, fitted = geometry.measure(held_out), geometry.project(sample[:half])[1]
    quantiles = partial(reference_quantiles, anonymous=anonymous)
    baseline = Baseline(
        tuple(result.columns[position] for position in positions),
        positions,
        complete_only,
        size / len(sample),
        *center_and_spread(sample),
        gaps=gaps.sum(axis=0),
        gap_rows=len(gaps),
        lone_levels=_lone_levels(preparer, sample),
        values=quantiles(sample),
        geometry=geometry,
        # Rows spread wider on axes that were fitted to them, and the training file must pass too.
        scores=quantiles(strays.scores, fitted[:, : strays.scores.shape[1]]),
        error=quantiles(strays.error),
        surprise=quantiles(strays.surprise),
        from_rows=_remoteness(strays.distance),
        from_center=_remoteness(_centered(geometry).measure(held_out).distance),
    )
    return baseline.without_rows() if anonymous else baseline


def unfilled(preparer: Preparer, table: Table, rows: np.ndarray | None = None) -> Any:
    """Prepared rows in which a missing cell or an unseen category stays a gap."""
    if preparer.is_sparse:
        return preparer.apply(table, rows)[0]
    count = len(preparer.numbers)
    values, _ = replace(preparer, filling=Filling(np.full(count, np.nan))).apply(table, rows)
    levels = values[:, count:]
    levels[levels == 0] = np.nan  # the average category, which no real one is
    return values


def dense(values: Any, positions: np.ndarray) -> np.ndarray:
    if len(positions) < values.shape[1]:
        values = values[:, positions]
    return values if isinstance(values, np.ndarray) else values.toarray()


def _lone_levels(preparer: Preparer, sample: np.ndarray) -> np.ndarray:
    if not preparer.categories:
        return np.zeros(sample.shape[1], int)
    is_level = np.arange(sample.shape[1]) >= len(preparer.numbers)
    lone = pd.Series(is_level & ((sample > 0).sum(axis=0) == 1))
    return lone.groupby(np.array(preparer.sources)).transform("sum").to_numpy()


def _most_used(values: Any) -> np.ndarray:
    used = np.bincount(values.indices, minlength=values.shape[1])
    return np.sort(np.argsort(-used, kind="stable")[:_MOST_SPARSE_COLUMNS])


def _without_copies(sample: np.ndarray) -> np.ndarray:
    """Drop repeats of a record. Among coarse columns, equal rows are chance, and they stay."""
    records = sample[np.unique(record_numbers(sample), return_index=True)[1]]
    if len(records) > 0.95 * len(sample) or len(records) < _FEWEST_ROWS:
        return sample
    levels = pd.DataFrame(records).nunique()
    fine = levels.max() >= max(20, len(records) / 2) or levels.median() >= 0.9 * len(records)
    return records if fine else sample


def _centered(geometry: Geometry) -> Geometry:
    return replace(geometry, anchors=np.zeros((1, geometry.axes.shape[1]), np.float32))


def _remoteness(distances: np.ndarray) -> Remoteness:
    middle, high, top = np.quantile(distances, [0.5, 0.8, 0.995])
    # Among few rows, the top may be an entry error, or may understate what fresh rows reach.
    third_highest = np.sort(distances, axis=None)[-3:][0]
    edge = min(top, max(middle + 20 * (high - middle), third_highest))
    return Remoteness(
        reference_quantiles(distances), float(edge * (1 + 2 / np.sqrt(len(distances))) + 1e-6)
    )
