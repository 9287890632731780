"""Whether new rows still look like the training rows, and which of them do not."""

from dimred_core.analyses.drift.baseline import Baseline, drift_baseline
from dimred_core.analyses.drift.check import Drift
from dimred_core.analyses.drift.new_rows import NewRows, Placed, Placer, place_new_rows

__all__ = ["Baseline", "Drift", "NewRows", "Placed", "Placer", "drift_baseline", "place_new_rows"]
