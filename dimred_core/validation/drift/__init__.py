"""Whether new rows still look like the training rows, and which of them do not."""

from dimred_core.validation.drift.baseline import Baseline, drift_baseline
from dimred_core.validation.drift.check import Drift, DriftWatch
from dimred_core.validation.drift.new_rows import NewRows, Placed, place_new_rows, place_rows

__all__ = [
    "Baseline",
    "Drift",
    "DriftWatch",
    "NewRows",
    "Placed",
    "drift_baseline",
    "place_new_rows",
    "place_rows",
]
