"""Before a model is fitted: whether it can be, and from where."""

from dataclasses import replace

import numpy as np

from dimred_core.analyses.confirmation.estimation import estimate_at
from dimred_core.analyses.confirmation.layout import Kind, Layout
from dimred_core.analyses.confirmation.sample import Moments
from dimred_core.errors import DimredError
from dimred_core.notes import listing


def refuse_unidentified(layout: Layout) -> None:
    """A model is identified if its information has full rank at values chosen by chance."""
    items = len(layout.items)
    advice = (
        "Give each factor three items, or two and a correlation with another factor; set its "
        "scale with one fixed loading or a fixed variance; and use fewer residual covariances."
    )
    if not layout.unknowns:
        raise DimredError("The model fixes every parameter, so there is nothing to estimate.")
    if layout.unknowns > (known := items * (items + 1) // 2):
        raise DimredError(
            f"The model is not identified: it has {layout.unknowns} parameters, and {items} items "
            f"give only {known} variances and covariances. {advice}"
        )
    kind, first, second = layout.cells.T
    typical = np.where((kind == Kind.LOADING) | (first == second), 1.0, 0.2)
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


def starting_values(layout: Layout, sample: Moments) -> np.ndarray:
    """Each factor's first principal axis, which gives reverse-keyed items the right sign."""
    kind, first, second = layout.cells.T
    loading, matrix, deviations = kind == Kind.LOADING, sample.correlations, sample.deviations
    standardized = np.zeros((len(layout.items), len(layout.factors)))
    for factor in range(len(layout.factors)):
        items = first[loading & (second == factor)]
        standardized[items, factor] = _first_axis(matrix[np.ix_(items, items)])
    standardized /= np.sqrt(np.maximum(np.count_nonzero(standardized, axis=1), 1))[:, None]
    between = standardized.T @ matrix @ standardized
    between /= np.sqrt(np.outer(np.diag(between), np.diag(between)))
    between = 0.9 * between + 0.1 * np.eye(len(between))

    loadings, scales = standardized * deviations[:, None], np.ones(len(layout.factors))
    for at in np.flatnonzero((layout.slots[0] < 0) & (layout.fixed != 0))[::-1]:
        if kind[at] == Kind.LOADING:
            scales[second[at]] = loadings[first[at], second[at]] / layout.fixed[at]
        elif kind[at] == Kind.COVARIANCE and first[at] == second[at]:
            scales[first[at]] = np.sqrt(abs(layout.fixed[at]))
    unique = np.diag(np.maximum(1 - np.sum(standardized**2, axis=1), 0.1) * deviations**2)
    parts = {
        Kind.LOADING: loadings / scales,
        Kind.RESIDUAL: unique,
        Kind.COVARIANCE: between * np.outer(scales, scales),
    }
    values = np.zeros(len(kind))
    for part_kind, part in parts.items():
        values[kind == part_kind] = part[first[kind == part_kind], second[kind == part_kind]]
    return values


def _first_axis(matrix: np.ndarray) -> np.ndarray:
    if len(matrix) == 1:
        return np.ones(1)
    reduced = matrix - np.eye(len(matrix))
    np.fill_diagonal(reduced, np.abs(reduced).max(axis=0))
    values, vectors = np.linalg.eigh(reduced)
    axis = vectors[:, -1] * np.sqrt(max(values[-1], 0.0))
    axis = np.copysign(np.maximum(np.abs(axis), 0.05), axis)
    return axis * np.sign(axis[0])
