"""Place new rows with a fitted model, and check them on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Labeler
from dimred_core.analyses.drift.baseline import Baseline
from dimred_core.analyses.drift.check import Drift, DriftWatch
from dimred_core.cache import stage
from dimred_core.data.steps.decisions import MOSTLY_MISSING
from dimred_core.data.steps.rows import filtered
from dimred_core.data.table import Table
from dimred_core.errors import DimredError
from dimred_core.methods.result import Result
from dimred_core.notes import Note, counted, info, warning


@dataclass(frozen=True, eq=False)
class Placed:
    points: np.ndarray
    remoteness: np.ndarray  # 1 is as far from the training rows as they get from each other
    mostly_missing: np.ndarray  # whether a row lacks over half of the inputs
    notes: tuple[Note, ...]
    labels: tuple[pd.DataFrame, ...] = ()  # from each labeler

    @property
    def is_placed(self) -> np.ndarray:
        return ~np.isnan(self.points[:, 0])

    @property
    def unusual(self) -> np.ndarray:
        return self.remoteness > 1


@dataclass(frozen=True, eq=False)
class NewRows:
    placed: Placed
    drift: Drift | None


class Placer:
    """Places batch after batch, and counts each towards one verdict.

    A row gets no place if it has no value, or unless `all_rows` if it fails the model's row filter.
    """

    def __init__(
        self,
        result: Result,
        baseline: Baseline | None,
        labelers: Sequence[Labeler] = (),
        all_rows: bool = False,
    ) -> None:
        if baseline is None:
            # A model of a matrix refuses here, before anyone is told to add its items as columns.
            result.model.place(np.zeros((1, len(result.columns))))
        self._result, self._labelers = result, labelers
        self._where = None if all_rows else result.preparation.where
        self._watch = None if baseline is None else DriftWatch(baseline, result.preparer)
        self._checked = 0

    def place(self, table: Table) -> Placed:
        values, notes = self._result.preparer.apply(table)
        gaps = self._result.preparer.gap_shares(table, notes)
        is_inside, about_filter = self._inside_filter(table)
        is_placed = is_inside & (gaps < 1)
        points = np.where(is_placed[:, None], self._result.model.place(values), np.nan)
        remoteness = np.full(len(points), np.nan)
        if self._watch and is_placed.any():
            placed = table if is_placed.all() else table.take(np.flatnonzero(is_placed))
            remoteness[is_placed] = self._watch.add(placed)
            self._checked += len(placed.frame)
        labels = (one.label(table).reset_index(drop=True) for one in self._labelers)
        notes = (*table.notes, *notes, *about_filter, *_gap_notes(gaps[is_inside]))
        of_placed = tuple(_only(x, is_placed) for x in labels)
        return Placed(points, remoteness, gaps > MOSTLY_MISSING, notes, of_placed)

    def _inside_filter(self, table: Table) -> tuple[np.ndarray, list[Note]]:
        everything = np.ones(len(table.frame), bool)
        if not self._where:
            return everything, []
        try:
            passes, _ = filtered(table, self._where)
        except DimredError as refusal:
            text = f"The model's row filter was not applied, so every row is placed. {refusal}"
            return everything, [warning("filter-not-applied", text)]
        outside = counted(int((~passes).sum()), "row")
        text = f"Not placed, as outside the model's row filter ({self._where}): {outside}."
        return passes, [info("rows-outside-filter", text)] * (not passes.all())

    def drift(self) -> Drift | None:
        """None if there is no baseline to compare with, or no row was placed."""
        return self._watch.verdict() if self._watch and self._checked else None


def _only(labels: pd.DataFrame, is_placed: np.ndarray) -> pd.DataFrame:
    return labels[is_placed].reindex(labels.index)


def _gap_notes(shares: np.ndarray) -> Iterator[Note]:
    if empty := np.count_nonzero(shares == 1):
        text = f"Not placed, with no value in any input: {counted(int(empty), 'row')}."
        yield info("empty-rows", text)
    if thin := np.count_nonzero((shares > MOSTLY_MISSING) & (shares < 1)):
        text = f"Over half of the inputs are missing in {counted(int(thin), 'row')}."
        yield warning("rows-mostly-missing", f"{text} Their places rest mostly on filled values.")


@stage
def place_new_rows(
    result: Result, baseline: Baseline | None, table: Table, labelers: tuple[Labeler, ...] = ()
) -> NewRows:
    placer = Placer(result, baseline, labelers)
    return NewRows(placer.place(table), placer.drift())


def drift_summary(drift: Drift | None) -> dict[str, Any]:
    """The `drift` of `result.json`."""
    unchecked: dict[str, Any] = {"shifted": None, "columns": [], "unusual_rows": 0, "checks": {}}
    return drift.summary() if drift else unchecked
