"""Before a model is fitted: whether it can be, and from where."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from dimred_core.analyses.confirmation.estimation import (
    Estimate,
    NotConverged,
    estimate_at,
    maximize,
)
from dimred_core.analyses.confirmation.hierarchy import spanning_factor
from dimred_core.analyses.confirmation.implied import Implied
from dimred_core.analyses.confirmation.layout import (
    Kind,
    Layout,
    lay_out,
    with_means,
    with_thresholds,
)
from dimred_core.analyses.confirmation.moments import Moments
from dimred_core.analyses.confirmation.ordinal import OrdinalMoments
from dimred_core.analyses.confirmation.syntax import Specification
from dimred_core.errors import DimredError
from dimred_core.notes import listing

MOST_UNKNOWNS = 2_500
_OTHER_STARTS = 3


def identified_layout(model: Specification, identification: str) -> Layout:
    layout = lay_out(model, identification)
    if layout.unknowns > MOST_UNKNOWNS:
        raise DimredError(
            f"The model has {layout.unknowns:,} parameters, and the limit is {MOST_UNKNOWNS:,}."
        )
    advice = (
        "Give each factor three items, or two and a correlation with another factor; set its "
        "scale with one fixed loading or a fixed variance; and use fewer residual covariances."
    )
    if model.is_higher_order:
        advice = f"A second-order factor needs three factors under it. {advice}"
    elif general := spanning_factor(model):
        advice = (
            f"In a bifactor model the factors are uncorrelated: write {general} ~~ 0*other for "
            f"each pair, or choose the structure 'uncorrelated'. {advice}"
        )
    _refuse_unidentified(layout, advice)
    return layout


def for_sample(layout: Layout, sample: Moments, has_groups: bool = False) -> Layout:
    """With the thresholds and means that the sample calls for."""
    if isinstance(sample, OrdinalMoments):
        layout = with_thresholds(layout, sample.steps)
    return with_means(layout) if has_groups or sample.means is not None else layout


def first_fit(layout: Layout, samples: Sequence[Moments], pooled: Moments) -> Estimate:
    """From the natural start, or from some near it: a bifactor model often has a false valley."""
    rng, loading = np.random.default_rng(0), layout.cells[:, 0] <= Kind.HIGHER_LOADING
    start = np.tile(_starting_values(layout, pooled), (len(samples), 1))
    for values, sample in zip(start, samples, strict=True):
        if isinstance(sample, OrdinalMoments):
            values[layout.of_kind(Kind.THRESHOLD)] = sample.thresholds
        elif sample.means is not None:
            values[layout.of_kind(Kind.INTERCEPT)] = sample.means
    try:
        return maximize(layout, samples, start)
    except NotConverged:
        for _ in range(_OTHER_STARTS * (layout.members.sum(axis=1).max() > 1)):
            with suppress(NotConverged):
                shaken = start * np.where(loading, rng.normal(0.8, 0.6, len(loading)), 1)
                return maximize(layout, samples, shaken)
        raise


def _refuse_unidentified(layout: Layout, advice: str) -> None:
    """A model is identified if its information has full rank at values chosen by chance."""
    items = len(layout.items)
    if not layout.unknowns:
        raise DimredError("The model fixes every parameter, so there is nothing to estimate.")
    if layout.unknowns > (known := items * (items + 1) // 2):
        raise DimredError(
            f"The model is not identified: it has {layout.unknowns} parameters, and {items} items "
            f"give only {known} variances and covariances. {advice}"
        )
    kind, first, second = layout.cells.T
    typical = np.where((kind <= Kind.HIGHER_LOADING) | (first == second), 1.0, 0.2)
    typical[(kind == Kind.RESIDUAL) & (first != second)] = 0.01
    values = typical * np.random.default_rng(0).uniform(0.8, 1.2, len(typical))
    generic, free = replace(layout, fixed=values * (layout.fixed != 0)), layout.slots[0] >= 0
    unknowns = np.zeros(layout.unknowns)
    unknowns[layout.slots[0, free]] = values[free]
    try:
        loose = estimate_at(generic, unknowns, [Moments(1, np.eye(items))]).undecided()
    except np.linalg.LinAlgError:
        return  # Fitting fails on the same fixed values, and says so.
    if loose.any():
        names = listing(" ".join(layout.describe(cell)) for cell in layout.cells[loose])
        raise DimredError(f"The model is not identified: no data could decide {names}. {advice}")


def _starting_values(layout: Layout, sample: Moments) -> np.ndarray:
    """Each factor's first principal axis, which gives reverse-keyed items the right sign."""
    kind, first, second = layout.cells.T
    matrix, deviations = sample.correlations, sample.deviations
    standardized = _standardized_loadings(layout, matrix)
    between = _between_factors(standardized, matrix)
    higher, weights = np.zeros_like(between), standardized.copy()
    for factor in _upwards(layout):
        lower = first[(kind == Kind.HIGHER_LOADING) & (second == factor)]
        higher[lower, factor] = np.clip(_first_axis(between[np.ix_(lower, lower)]), -0.9, 0.9)
        weights[:, factor] += weights @ higher[:, factor]
        between = _between_factors(weights, matrix)
    unexplained = np.maximum(1 - np.sum(higher**2, axis=1), 0.1)
    is_top = ~higher.any(axis=1)
    disturbances = between * np.outer(is_top, is_top)
    np.fill_diagonal(disturbances, unexplained)

    loadings, scales = standardized * deviations[:, None], np.ones(len(between))
    anchors = np.flatnonzero((layout.slots[0] < 0) & (layout.fixed != 0))[::-1]
    for at in np.tile(anchors, 1 + len(_upwards(layout))):  # A scale can rest on a lower one's.
        one, factor, value = first[at], second[at], layout.fixed[at]
        if kind[at] == Kind.LOADING:
            scales[factor] = loadings[one, factor] / value
        elif kind[at] == Kind.HIGHER_LOADING:
            scales[factor] = higher[one, factor] * scales[one] / value
        elif kind[at] == Kind.COVARIANCE and one == factor:
            scales[factor] = np.sqrt(abs(value) / unexplained[factor])
    unique = np.maximum(1 - np.sum(standardized**2, axis=1), 0.1) * deviations**2
    parts = {
        Kind.LOADING: loadings / scales,
        Kind.HIGHER_LOADING: higher * scales[:, None] / scales,
        Kind.RESIDUAL: np.diag(unique),
        Kind.COVARIANCE: disturbances * np.outer(scales, scales),
    }
    values = np.zeros(len(kind))
    for part_kind, part in parts.items():
        values[kind == part_kind] = part[first[kind == part_kind], second[kind == part_kind]]
    return values


def _standardized_loadings(layout: Layout, matrix: np.ndarray) -> np.ndarray:
    """A factor whose items all lie within a wider one's is drawn from what that one leaves."""
    kind, first, second = layout.cells.T
    own = [first[(kind == Kind.LOADING) & (second == at)] for at in range(len(layout.factors))]
    found, nested = np.zeros(layout.members.shape), np.zeros(layout.members.shape, dtype=bool)
    for factor in np.argsort([-len(items) for items in own], kind="stable"):
        if not len(items := own[factor]):
            continue
        wider = found[items][:, found[items].all(axis=0)]
        left = matrix[np.ix_(items, items)] - 0.8 * wider @ wider.T
        found[items, factor], nested[items, factor] = _first_axis(left), wider.size > 0
    return found / np.sqrt(np.maximum(np.count_nonzero(found * ~nested, axis=1), 1))[:, None]


def _between_factors(weights: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    between = weights.T @ matrix @ weights
    deviations = np.sqrt(np.abs(np.diag(between))) + 1e-150
    between = 0.9 * between / np.outer(deviations, deviations)
    np.fill_diagonal(between, 1.0)
    return between


def _upwards(layout: Layout) -> list[int]:
    """The higher-order factors, each after all that lie under it."""
    paths = Implied(layout, layout.of_kind(Kind.HIGHER_LOADING).astype(float)).paths
    under = np.count_nonzero(paths.round(), axis=0) - 1
    return [int(factor) for factor in np.argsort(under) if under[factor]]


def _first_axis(matrix: np.ndarray) -> np.ndarray:
    if len(matrix) == 1:
        return np.ones(1)
    reduced = matrix - np.diag(np.diag(matrix))
    np.fill_diagonal(reduced, np.abs(reduced).max(axis=0))
    values, vectors = np.linalg.eigh(reduced)
    axis = vectors[:, -1] * np.sqrt(max(values[-1], 0.0))
    axis = np.copysign(np.maximum(np.abs(axis), 0.05), axis)
    return axis * np.sign(axis[0])
