"""Place new rows with a fitted model, and check them on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Labeler
from dimred_core.analyses.drift.baseline import Baseline
from dimred_core.analyses.drift.check import Drift, DriftWatch
from dimred_core.cache import stage
from dimred_core.data.table import Table
from dimred_core.methods.result import Result
from dimred_core.notes import Note


@dataclass(frozen=True, eq=False)
class Placed:
    points: np.ndarray
    remoteness: np.ndarray  # 1 is as far from the training rows as they get from each other
    notes: tuple[Note, ...]
    labels: tuple[pd.DataFrame, ...] = ()  # from each labeler

    @property
    def unusual(self) -> np.ndarray:
        return self.remoteness > 1


@dataclass(frozen=True, eq=False)
class NewRows:
    placed: Placed
    drift: Drift | None


class Placer:
    """Places batch after batch, and counts each towards one verdict."""

    def __init__(
        self, result: Result, baseline: Baseline | None, labelers: Sequence[Labeler] = ()
    ) -> None:
        if baseline is None:
            # A model of a matrix refuses here, before anyone is told to add its items as columns.
            result.model.place(np.zeros((1, len(result.columns))))
        self._result, self._labelers = result, labelers
        self._watch = None if baseline is None else DriftWatch(baseline, result.preparer)

    def place(self, table: Table) -> Placed:
        values, notes = self._result.preparer.apply(table)
        points = self._result.model.place(values)
        remoteness = self._watch.add(table) if self._watch else np.full(len(points), np.nan)
        labels = tuple(labeler.label(table) for labeler in self._labelers)
        return Placed(points, remoteness, table.notes + notes, labels)

    def drift(self) -> Drift | None:
        """None if there is no baseline to compare with."""
        return self._watch.verdict() if self._watch else None


@stage
def place_new_rows(
    result: Result, baseline: Baseline | None, table: Table, labelers: tuple[Labeler, ...] = ()
) -> NewRows:
    placer = Placer(result, baseline, labelers)
    return NewRows(placer.place(table), placer.drift())


def drift_summary(drift: Drift | None) -> dict[str, Any]:
    """The `drift` of `result.json`."""
    unchecked = {"shifted": False, "columns": [], "unusual_rows": 0, "checks": {}}
    return drift.summary() if drift else unchecked
