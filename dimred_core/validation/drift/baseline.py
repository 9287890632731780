"""What is remembered of the training rows, so that new rows can be checked without them.

One part of the rows fits the cloud's shape and another is measured against it. That second part
is then as much a stranger as a fresh row is, which is what keeps false alarms rare.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.result import Result
from dimred_core.validation.drift.geometry import Geometry, center_and_spread, fit_geometry
from dimred_core.validation.drift.yardstick import Yardstick, yardstick

FEWEST_ROWS = 6
_MOST_ROWS, _MOST_CELLS = 20_000, 1_000_000
_MOST_ANCHORS = 2_000
_MOST_SPARSE_COLUMNS = 2_000


@dataclass(frozen=True, eq=False)
class Remoteness:
    """How far training rows lie from the anchors."""

    yardstick: Yardstick
    limit: float  # a row beyond this is unlike the training rows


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
    values: Yardstick
    geometry: Geometry
    scores: Yardstick
    error: Yardstick
    surprise: Yardstick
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
def drift_baseline(prepared: Prepared, result: Result) -> Baseline | None:
    """The baseline, or None for a matrix or a handful of rows."""
    if prepared.matrix or len(prepared.rows) < FEWEST_ROWS:
        return None
    rng, table = np.random.default_rng(0), prepared.table.frame
    positions = _watched(prepared.values)
    columns = tuple(prepared.columns[position] for position in positions)
    size = min(len(prepared.rows), _MOST_ROWS, max(1_000, _MOST_CELLS // len(columns)))
    chosen = rng.choice(len(prepared.rows), size, replace=False)
    sample = observed(
        prepared.values[chosen], positions, gaps_in(table.iloc[prepared.rows[chosen]], columns)
    )
    sample = _without_copies(sample)
    copies = size / len(sample)

    complete_only = prepared.preparation.missing == "drop"
    gaps = np.isnan(sample)
    if complete_only:
        gaps = gaps_in(table.sample(min(len(table), len(sample)), random_state=0), columns)

    half = min(len(sample) // 2, _MOST_ANCHORS)
    geometry = fit_geometry(
        sample[:half], result.points.shape[1], prepared.preparation.scaling == "none"
    )
    held_out = sample[half : 2 * half]
    strays, fitted = geometry.measure(held_out), geometry.project(sample[:half])[1]
    return Baseline(
        columns,
        positions,
        complete_only,
        copies,
        *center_and_spread(sample),
        gaps=gaps.sum(axis=0),
        gap_rows=len(gaps),
        values=yardstick(sample),
        geometry=geometry,
        # Rows spread wider on axes that were fitted to them, and the training file must pass too.
        scores=yardstick(strays.scores, fitted[:, : strays.scores.shape[1]]),
        error=yardstick(strays.error),
        surprise=yardstick(strays.surprise),
        from_rows=_remoteness(strays.distance),
        from_center=_remoteness(_centered(geometry).measure(held_out).distance),
    )


def gaps_in(frame: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Which cells were missing before preparation filled them."""
    return frame.isna().reindex(columns=list(columns), fill_value=False).to_numpy(bool)


def observed(values: Any, positions: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The watched columns of prepared rows, dense, with filled cells as gaps again."""
    if len(positions) < values.shape[1]:
        values = values[:, positions]
    return np.where(gaps, np.nan, values if isinstance(values, np.ndarray) else values.toarray())


def _watched(values: Any) -> np.ndarray:
    if isinstance(values, np.ndarray):
        return np.arange(values.shape[1])
    used = np.bincount(values.indices, minlength=values.shape[1])
    return np.sort(np.argsort(-used, kind="stable")[:_MOST_SPARSE_COLUMNS])


def _without_copies(sample: np.ndarray) -> np.ndarray:
    """Drop repeats of a record. Among coarse columns, equal rows are chance, and they stay."""
    pattern = pd.Series(np.nan_to_num(sample, nan=np.pi) @ np.cos(np.arange(sample.shape[1])))
    first = ~pattern.duplicated().to_numpy()
    if first.mean() > 0.95 or pd.DataFrame(sample).nunique().max() < max(20, first.sum() / 2):
        return sample
    # A row that is very common, such as all zeros, is a kind of row and not one record.
    times = pattern.map(pattern.value_counts()).to_numpy()
    return sample[first | (times > 5 * np.median(times[first]))]


def _centered(geometry: Geometry) -> Geometry:
    return replace(geometry, anchors=np.zeros((1, geometry.axes.shape[1]), np.float32))


def _remoteness(distances: np.ndarray) -> Remoteness:
    middle, high, top = np.quantile(distances, [0.5, 0.8, 0.995])
    # Among few rows, the top may be an entry error, or may understate what fresh rows reach.
    edge = min(top, middle + 20 * (high - middle)) if high > middle else top
    return Remoteness(yardstick(distances), float(edge * (1 + 2 / np.sqrt(len(distances))) + 1e-6))
