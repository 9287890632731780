"""Place new rows with a fitted model, and check them on the way."""

from dataclasses import dataclass

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.table import Table
from dimred_core.methods.result import Result
from dimred_core.notes import Note
from dimred_core.validation.drift.baseline import Baseline
from dimred_core.validation.drift.check import Drift, DriftWatch


@dataclass(frozen=True, eq=False)
class Placed:
    points: np.ndarray
    remoteness: np.ndarray  # 1 is as far from the training rows as they get from each other
    notes: tuple[Note, ...]

    @property
    def unusual(self) -> np.ndarray:
        return self.remoteness > 1


@dataclass(frozen=True, eq=False)
class NewRows:
    placed: Placed
    drift: Drift


def place_rows(result: Result, watch: DriftWatch, table: Table) -> Placed:
    """Place one batch, and count it towards the watch's verdict."""
    values, notes = result.preparer.apply(table)
    return Placed(result.model.place(values), watch.add(table), table.notes + notes)


@stage
def place_new_rows(result: Result, baseline: Baseline, table: Table) -> NewRows:
    watch = DriftWatch(baseline, result.preparer)
    return NewRows(place_rows(result, watch, table), watch.verdict())
