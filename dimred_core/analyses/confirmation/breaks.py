"""The search for the items that differ between groups."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from dimred_core.analyses.confirmation.constraints import Constraints
from dimred_core.analyses.confirmation.estimation import Estimate, NotConverged
from dimred_core.analyses.confirmation.indices import scaled_cfi
from dimred_core.analyses.confirmation.inference import Inference
from dimred_core.analyses.confirmation.layout import Kind
from dimred_core.analyses.confirmation.least_squares import LeastSquares
from dimred_core.methods.factors.fit_statistics import ALPHA

CFI_DROP = 0.01  # Cheung and Rensvold's limit
MARKED_GAP = 0.25  # between groups, in the item's standard deviations


@dataclass(frozen=True)
class Break:
    """An item whose thresholds, loading, intercept or residual variance differ between groups."""

    level: str
    item: str
    chisq: float  # the fall when it is freed
    gap: float  # highest group minus lowest, standardised
    highest: str
    lowest: str


def release(
    constraints: Constraints, level: str, tried: Inference, before: Inference, freed: list[int]
) -> tuple[Inference, list[Break], bool]:
    """Free the worst item, adding it to `freed`, until the level holds or cannot be saved.

    One biased item among many barely moves CFI, so a marked gap in one item also counts.
    """
    found: list[Break] = []
    while True:
        worse = _fits_worse(tried, before)
        tests = constraints.score_tests(tried.estimate, level, freed)
        if not tests:
            return tried, found, not worse
        parameter = max(tests, key=lambda at: tests[at].chisq)
        limit = ALPHA if worse else ALPHA / 5 / len(tests)
        # Score tests are not scaled, so under MLR and WLSMV they only choose the item to try.
        if not tried.is_robust and (tests[parameter].p or 0.0) > limit:
            return tried, found, not worse
        try:
            looser = Inference(constraints.fit(level, [*freed, parameter], tried.estimate))
        except NotConverged:
            return tried, found, not worse
        fall = tried.against(looser)
        if tried.is_robust and (fall.p is None or fall.p > limit):
            return tried, found, not worse
        shown = tried if level == "thresholds" else looser
        values = _by_group(constraints, parameter, shown.estimate)
        candidate = _described(constraints, level, parameter, values, fall.chisq)
        if not worse and candidate.gap < MARKED_GAP:
            return tried, found, True
        if not constraints.can_free([*freed, parameter]):
            return tried, [*found, candidate], False
        freed.append(parameter)
        found.append(candidate)
        tried = looser


def _fits_worse(tried: Inference, before: Inference) -> bool:
    """By enough to matter, and by more than chance."""
    if scaled_cfi(before) - scaled_cfi(tried) <= CFI_DROP:
        return False
    p = tried.against(before).p
    return p is not None and p < ALPHA


def _by_group(constraints: Constraints, parameter: int, estimate: Estimate) -> np.ndarray:
    """The parameter in each group, in standard deviations of the item."""
    kind, item, factor = estimate.layout.cells[parameter]
    if kind == Kind.THRESHOLD:  # What equal thresholds miss, at the one that they miss most.
        groups = cast(tuple[LeastSquares, ...], estimate.groups)
        gaps = np.array([each.gaps[np.flatnonzero(each.sample.owners == item)] for each in groups])
        return gaps[:, np.argmax(np.ptp(gaps, axis=0))]
    values, implied = estimate.values[:, parameter], [group.implied for group in estimate.groups]
    factors = np.sqrt(np.abs(np.mean([np.diag(each.factor_covariances) for each in implied], 0)))
    if kind <= Kind.HIGHER_LOADING:
        values = values * np.sign(values.sum()) * factors[factor]
    elif kind == Kind.RESIDUAL:
        values = np.sqrt(np.maximum(values, 0.0))
    if kind == Kind.HIGHER_LOADING:
        return values / factors[item]
    if constraints.is_ordinal:
        return values / np.sqrt(np.mean([each.covariances[item, item] for each in implied]))
    return values / constraints.pooled.deviations[item]


def _described(
    constraints: Constraints, level: str, parameter: int, values: np.ndarray, fall: float
) -> Break:
    layout, groups = constraints.layout, list(constraints.samples)
    kind, item, _ = layout.cells[parameter]
    name = (layout.factors if kind == Kind.HIGHER_LOADING else layout.items)[item]
    extremes = groups[int(np.argmax(values))], groups[int(np.argmin(values))]
    return Break(level, name, fall, float(np.ptp(values)), *extremes)
