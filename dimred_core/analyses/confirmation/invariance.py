"""Whether a model measures the same thing in every group."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.confirmation import CfaSettings, improper, upside_down
from dimred_core.analyses.confirmation.constraints import LEVELS, Constraints
from dimred_core.analyses.confirmation.estimation import Estimate
from dimred_core.analyses.confirmation.indices import FitIndices, fit_indices
from dimred_core.analyses.confirmation.layout import Kind
from dimred_core.analyses.confirmation.sample import group_moments
from dimred_core.analyses.confirmation.syntax import parse_model
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.factors.fit_statistics import ChiSquare, chi_square
from dimred_core.notes import Note
from dimred_core.work import portion

CFI_DROP = 0.01  # Cheung and Rensvold's limit
MARKED_GAP = 0.25  # between groups, in the item's standard deviations
_ALPHA = 0.05

Verdict = Literal["baseline", "holds", "fails", "not reached"]


@dataclass(frozen=True)
class Step:
    """One model of the sequence, against the looser one before it."""

    name: str  # "scalar", or "partial scalar"
    fit: FitIndices
    verdict: Verdict
    against: str = ""
    difference: ChiSquare | None = None
    cfi_change: float | None = None
    rmsea_change: float | None = None


@dataclass(frozen=True)
class Break:
    """An item whose loading, intercept or residual variance differs between groups."""

    level: str
    item: str
    chisq: float  # the fall when it is freed
    gap: float  # highest group minus lowest, standardised
    highest: str
    lowest: str


@dataclass(frozen=True, eq=False)
class Invariance:
    column: str
    groups: dict[str, int]  # rows in each; the first is the reference
    steps: tuple[Step, ...]
    breaks: tuple[Break, ...]
    outcomes: dict[str, str]  # by level: "holds", "partial", "fails" or "not reached"
    means: pd.DataFrame | None  # groups by factors, in the first group's standard deviations
    margins: pd.DataFrame | None  # half the width of their 95% intervals
    notes: tuple[Note, ...]

    def summary(self) -> dict[str, Any]:
        return {
            "invariance": {
                step.name.replace(" ", "_"): asdict(step.fit)
                | {key: value for key, value in asdict(step).items() if key not in ("name", "fit")}
                for step in self.steps
            },
            "group": {"column": self.column, "rows": self.groups, "outcomes": self.outcomes},
            "noninvariant": [asdict(found) for found in self.breaks],
            "factor_means": None if self.means is None else self.means.to_dict("index"),
        }


@stage
def check_invariance(prepared: Prepared, settings: CfaSettings) -> Invariance:
    """Hold loadings, then intercepts, then residuals equal, freeing the items that resist."""
    model, column = parse_model(settings.model), str(settings.group)
    samples, notes = group_moments(prepared, model.items, column)
    constraints, names = Constraints(model, settings.identification, samples), list(samples)
    with portion(0, 0):
        full = accepted = constraints.fit("configural")
    for at, name in enumerate(names):
        notes += improper(full, at, f" in the group {name}")
    notes += upside_down(full)
    steps = [Step("configural", fit_indices(full), "baseline")]
    last_full = last_accepted = steps[0]
    freed: list[int] = []
    breaks: list[Break] = []
    outcomes, means, margins = dict.fromkeys(LEVELS, "not reached"), None, None
    for at, level in enumerate(LEVELS):
        with portion(at / 3, (at + 1) / 3):
            full = constraints.fit(level, start=full)
            if "fails" in outcomes.values():
                steps.append(last_full := _step(level, full, last_full, "not reached"))
                continue
            tried = constraints.fit(level, freed, accepted) if freed else full
            accepted, found, passed = _release(constraints, level, tried, last_accepted, freed)
        breaks += found
        verdict: Verdict = "holds" if passed else "fails"
        in_full: Verdict = "not reached" if tried is not full else "fails" if freed else verdict
        steps.append(last_full := _step(level, full, last_full, in_full))
        if freed:
            steps.append(_step(f"partial {level}", accepted, last_accepted, verdict))
        last_accepted = steps[-1]
        outcomes[level] = "partial" if passed and freed else verdict
        if level == "scalar" and passed:
            means, margins = _factor_means(accepted, names)
    sizes = {name: sample.rows for name, sample in samples.items()}
    return Invariance(column, sizes, tuple(steps), tuple(breaks), outcomes, means, margins, notes)


def _step(name: str, estimate: Estimate, before: Step, verdict: Verdict) -> Step:
    fit, looser = fit_indices(estimate), before.fit
    difference = chi_square(fit.chisq - looser.chisq, fit.df - looser.df)
    changes = fit.cfi - looser.cfi, fit.rmsea - looser.rmsea
    return Step(name, fit, verdict, before.name, difference, *changes)


def _fits_worse(estimate: Estimate, before: Step) -> bool:
    """By enough to matter, and by more than chance."""
    fit = fit_indices(estimate)
    p = chi_square(fit.chisq - before.fit.chisq, fit.df - before.fit.df).p
    return p is not None and p < _ALPHA and before.fit.cfi - fit.cfi > CFI_DROP


def _release(
    constraints: Constraints, level: str, estimate: Estimate, before: Step, freed: list[int]
) -> tuple[Estimate, list[Break], bool]:
    """Free the worst item, adding it to `freed`, until the level holds or cannot be saved.

    One biased item among many barely moves CFI, so a marked gap in one item also counts.
    """
    found: list[Break] = []
    while True:
        worse = _fits_worse(estimate, before)
        tests = constraints.score_tests(estimate, level, freed)
        if not tests:
            return estimate, found, not worse
        parameter = max(tests, key=lambda at: tests[at].chisq)
        limit = _ALPHA if worse else _ALPHA / 5 / len(tests)
        if (tests[parameter].p or 0.0) > limit:
            return estimate, found, not worse
        looser = constraints.fit(level, [*freed, parameter], estimate)
        candidate = _describe(constraints, level, parameter, looser, estimate.chisq - looser.chisq)
        if not worse and candidate.gap < MARKED_GAP:
            return estimate, found, True
        if not constraints.can_free([*freed, parameter]):
            return estimate, [*found, candidate], False
        freed.append(parameter)
        found.append(candidate)
        estimate = looser


def _describe(
    constraints: Constraints, level: str, parameter: int, estimate: Estimate, fall: float
) -> Break:
    kind, item, factor = estimate.layout.cells[parameter]
    values = estimate.values[:, parameter]
    if kind == Kind.LOADING:
        variance = np.mean([group.covariances[factor, factor] for group in estimate.groups])
        values = values * np.sign(values.sum()) * np.sqrt(abs(variance))
    elif kind == Kind.RESIDUAL:
        values = np.sqrt(np.maximum(values, 0.0))
    names = list(constraints.samples)
    gap = float(np.ptp(values) / constraints.pooled.deviations[item])
    extremes = names[int(np.argmax(values))], names[int(np.argmin(values))]
    return Break(level, estimate.layout.items[item], fall, gap, *extremes)


def _factor_means(estimate: Estimate, names: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    layout, deviations = estimate.layout, np.sqrt(np.diag(estimate.groups[0].covariances))
    chosen, index = layout.of_kind(Kind.MEAN), pd.Index(names, name="Group")
    return (
        pd.DataFrame(estimate.values[:, chosen] / deviations, index, layout.factors),
        pd.DataFrame(1.96 * estimate.errors[:, chosen] / deviations, index, layout.factors),
    )
