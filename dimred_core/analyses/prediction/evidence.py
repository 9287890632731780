"""What cross-validation found, and the rules by which it is read."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from dimred_core.analyses.prediction.clues import Discarded
from dimred_core.analyses.prediction.settings import PredictionSettings
from dimred_core.notes import Note

METRIC_NAMES = {"auc": "AUC", "r2": "R²"}
TOLERANCE = {"auc": 0.005, "r2": 0.01}  # a loss that nobody would notice
Verdict = Literal["nothing", "helps", "matches", "hurts"]


@dataclass(frozen=True, eq=False)
class Scores:
    metric: Literal["auc", "r2"]
    folds_by_k: dict[int, np.ndarray]  # the score in each fold
    folds_all_columns: np.ndarray
    luck: float  # how far above chance the best score can get on an unrelated target

    @property
    def by_k(self) -> dict[int, float]:
        return {k: float(folds.mean()) for k, folds in self.folds_by_k.items()}

    @property
    def all_columns(self) -> float:
        return float(self.folds_all_columns.mean())

    @property
    def chance(self) -> float:
        return 0.5 if self.metric == "auc" else 0.0

    @property
    def best_k(self) -> int:
        return max(self.by_k, key=self.by_k.__getitem__)

    @property
    def enough_k(self) -> int | None:
        """The fewest dimensions that come within the tolerance of all of the columns."""
        needed = self.all_columns - TOLERANCE[self.metric]
        return next((k for k, score in self.by_k.items() if score >= needed), None)

    def beats_chance(self, folds: np.ndarray) -> bool:
        return bool(folds.mean() - self.chance > max(self.luck, 2 * standard_error(folds)))


@dataclass(frozen=True, eq=False)
class Coefficients:
    """A linear model's weights on the columns, with and without reducing to `k`."""

    k: int
    # For each column: `all_columns` and `reduced`, the mean over folds; each with `_low` and
    # `_high`, the extremes. With several classes, the one that the column says most about.
    table: pd.DataFrame
    wobble_all_columns: float  # deviation between folds, relative to the weights' size
    wobble_reduced: float


@dataclass(frozen=True, eq=False)
class Prediction(Scores):
    target: str
    classes: tuple[str, ...]
    method: str
    settings: PredictionSettings
    rows: int
    columns: int
    giveaways: tuple[str, ...]  # columns that all but repeat the target
    coefficients: Coefficients | None
    discarded: Discarded | None
    notes: tuple[Note, ...]

    @property
    def verdict(self) -> Verdict:
        best = self.folds_by_k[self.best_k]
        if not (self.beats_chance(best) or self.beats_chance(self.folds_all_columns)):
            return "nothing"
        gain = best - self.folds_all_columns
        if gain.mean() > max(2 * TOLERANCE[self.metric], 3 * standard_error(gain)):
            return "helps"
        enough = self.enough_k
        return "matches" if enough and enough <= max(1, 2 * self.columns / 3) else "hurts"

    def summary(self) -> dict[str, Any]:
        return {
            "target": self.target,
            "metric": self.metric,
            "all_columns": self.all_columns,
            "by_k": {str(k): score for k, score in self.by_k.items()},
            "fold_deviation": {
                "all_columns": float(self.folds_all_columns.std(ddof=1)),
                "by_k": {str(k): float(x.std(ddof=1)) for k, x in self.folds_by_k.items()},
            },
            "verdict": self.verdict,
            "enough_k": None if self.verdict == "nothing" else self.enough_k,
            "giveaways": list(self.giveaways),
            "rows": self.rows,
            "settings": self.settings.as_dict(),
        }


def standard_error(folds: np.ndarray) -> float:
    return float(folds.std(ddof=1) / np.sqrt(len(folds)))
