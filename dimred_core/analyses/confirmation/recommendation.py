"""The estimator that suits the items and their gaps."""

from dataclasses import dataclass

import numpy as np

from dimred_core.analyses.confirmation.estimators import MOST_ITEMS_BY_PAIRS
from dimred_core.analyses.confirmation.sample import whole_answers
from dimred_core.analyses.confirmation.settings import CfaSettings
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.notes import Finding, counted

# Rhemtulla, Brosseau-Liard and Savalei (2012): up to four steps, taking ratings as continuous
# understates loadings; from five to seven either way is sound, and beyond that nothing is gained.
_COARSE_STEPS, _RATING_STEPS = 4, 7
_MANY_INCOMPLETE = 0.05  # of the rows; with fewer, why they are missing hardly matters
_KURTOSIS_Z = 3.0  # of Mardia's test


@dataclass(frozen=True)
class EstimatorAdvice:
    estimator: str
    keep_gaps: bool
    reason: str
    as_sound: tuple[str, ...] = ()  # other estimators that a reviewer would accept

    @property
    def label(self) -> str:
        return CfaSettings(estimator=self.estimator, keep_gaps=self.keep_gaps).estimation

    @property
    def finding(self) -> Finding:
        text = f"{self.reason} That calls for {self.label}."
        return Finding("estimator-recommended", text, tone="caution")

    @property
    def flags(self) -> str:
        missing = CfaSettings(estimator=self.estimator, keep_gaps=self.keep_gaps).missing
        return f"--estimator {self.estimator}" + f" --missing {missing}" * self.keep_gaps

    def is_followed(self, settings: CfaSettings) -> bool:
        return (
            settings.estimator in (self.estimator, *self.as_sound)
            and settings.keep_gaps >= self.keep_gaps
        )


@stage
def recommend(
    prepared: Prepared, items: tuple[str, ...], within: np.ndarray | None = None
) -> EstimatorAdvice:
    answers = whole_answers(prepared, items, within, keep_gaps=True)
    values, incomplete = answers.groups[""], answers.incomplete
    counts = [len(np.unique(column[~np.isnan(column)])) for column in values.T]
    steps = max(counts)
    is_small = len(items) <= MOST_ITEMS_BY_PAIRS
    # FIML holds if the gaps depend on other answers; pairwise only if they are pure chance.
    needs_fiml = incomplete > _MANY_INCOMPLETE * len(values) and np.median(counts) > _COARSE_STEPS
    as_sound: tuple[str, ...] = ()
    if steps <= _RATING_STEPS:
        as_sound = ("wlsmv", "mlr") if np.median(counts) > _COARSE_STEPS else ()
        estimator = "wlsmv" if is_small and not needs_fiml else "mlr"
        reason = f"The items are ratings of {'up to ' * (min(counts) < steps)}{steps} steps"
    elif _is_normal(values[~np.isnan(values).any(axis=1)]):
        estimator, reason = "ml", "The items are continuous, with tails like normal ones"
        as_sound = ("mlr",)
    else:
        estimator, reason = "mlr", "The items are continuous, but not shown to be normal"
    if not (incomplete and is_small):
        return EstimatorAdvice(estimator, False, f"{reason}.", as_sound)
    gaps = f"{incomplete:,} of {counted(len(values), 'row')} {'has' if incomplete == 1 else 'have'}"
    return EstimatorAdvice(estimator, True, f"{reason}, and {gaps} a gap.", as_sound)


def _is_normal(values: np.ndarray) -> bool:
    """By Mardia's kurtosis, which is what distorts chi-square and standard errors."""
    rows, items = values.shape
    if rows <= items + 1 or not np.ptp(values, axis=0).all():
        return False
    leverages = np.sum(np.linalg.qr(values - values.mean(axis=0)).Q ** 2, axis=1)
    expected = items * (items + 2) * (rows - 1) / (rows + 1)
    excess = np.mean((rows * leverages) ** 2) - expected
    return bool(abs(excess) < _KURTOSIS_Z * np.sqrt(8 * items * (items + 2) / rows))
