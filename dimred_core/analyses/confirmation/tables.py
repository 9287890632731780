"""What a fitted one-group model says about its parameters and its factors."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.estimation import Estimate
from dimred_core.analyses.confirmation.layout import Kind
from dimred_core.analyses.confirmation.likelihood import Likelihood
from dimred_core.work import progress

_NAMES = ["left", "operator", "right"]
_MOST_MODIFICATIONS = 50


def standardized_parts(group: Likelihood) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Loadings, residual covariances and factor correlations, with every variance at 1."""
    items, factors = np.sqrt(np.diag(group.implied)), np.sqrt(np.diag(group.covariances))
    return (
        group.loadings * factors / items[:, None],
        group.residuals / np.outer(items, items),
        group.covariances / np.outer(factors, factors),
    )


def parameter_table(estimate: Estimate) -> pd.DataFrame:
    from scipy.special import ndtr

    layout, values = estimate.layout, estimate.values[0]
    errors = np.where(layout.slots[0] < 0, np.nan, estimate.errors[0])
    loadings, residuals, correlations = standardized_parts(estimate.groups[0])
    # A residual variance is shown as a share of its item's, and a covariance as a correlation.
    unique = np.diag(residuals)
    spread = np.sqrt(np.where(unique > 0, unique, np.nan))
    residuals = residuals / np.outer(spread, spread)
    np.fill_diagonal(residuals, unique)
    parts = (loadings, residuals, correlations)
    return pd.DataFrame([layout.describe(cell) for cell in layout.cells], columns=_NAMES).assign(
        estimate=values,
        se=estimate.errors[0],
        z=values / errors,
        p=2 * ndtr(-np.abs(values / errors)),
        standardized=[parts[kind][first, second] for kind, first, second in layout.cells],
    )


def modification_table(estimate: Estimate) -> pd.DataFrame:
    """The score tests of what the model fixes at 0: how far chi-square would fall if freed."""
    layout, group = estimate.layout, estimate.groups[0]
    items, factors = range(len(layout.items)), range(len(layout.factors))
    present = set(map(tuple, layout.cells[(layout.slots[0] >= 0) | (layout.fixed != 0)].tolist()))
    possible = (
        *((Kind.LOADING, *pair) for pair in product(items, factors)),
        *((Kind.RESIDUAL, *pair) for pair in combinations(items, 2)),
        *((Kind.COVARIANCE, *pair) for pair in combinations(factors, 2)),
    )
    cells = np.array([cell for cell in possible if cell not in present], dtype=int).reshape(-1, 3)
    index, change = np.zeros(len(cells)), np.zeros(len(cells))
    for at in range(0, len(cells), 256):
        progress(at / len(cells), "Looking for what the model misses")
        block = slice(at, at + 256)
        along = group.directions(cells[block])
        shared = estimate.shared_with_unknowns(0, cells[block])
        whole = np.diag(group.information(along, along))
        own = whole - np.sum(shared @ estimate.sampling_covariances * shared, axis=1)
        score = group.score(along)
        # Where nothing is left, freeing the parameter would leave the model unidentified.
        change[block] = score / np.where(own > 1e-7 * whole, own, np.inf)
        index[block] = score * change[block]
    top = np.argsort(-index, kind="stable")[: min(_MOST_MODIFICATIONS, np.count_nonzero(index))]
    table = pd.DataFrame([layout.describe(cell) for cell in cells[top]], columns=_NAMES)
    return table.assign(modification_index=index[top], expected_change=change[top])


def validity_table(estimate: Estimate) -> pd.DataFrame:
    """Composite reliability and average variance extracted, with reverse-keyed items turned."""
    loadings, residuals, _ = standardized_parts(estimate.groups[0])
    lines = []
    for column in loadings.T:
        keys, count = np.sign(column), np.count_nonzero(column)
        true = (keys @ column) ** 2
        reliability = true / (true + keys @ residuals @ keys)
        lines.append((count, reliability, np.sum(column**2) / max(count, 1)))
    return pd.DataFrame(lines, estimate.layout.factors, ["items", "composite_reliability", "ave"])


def htmt_table(estimate: Estimate, geometric: bool) -> pd.DataFrame:
    """Correlations between two factors' items, over those within each. NaN for a lone item."""
    group, factors = estimate.groups[0], estimate.layout.factors
    sizes = np.abs(group.sample.correlations)
    cells = np.log(np.maximum(sizes, 1e-300)) if geometric else sizes
    np.fill_diagonal(cells, 0.0)
    members = (group.loadings != 0).astype(float)
    pairs = members.T @ (1 - np.eye(len(cells))) @ members
    means = members.T @ cells @ members / np.where(pairs > 0, pairs, np.nan)
    means = np.exp(means) if geometric else means
    within = np.sqrt(np.maximum(np.diag(means), 1e-300))
    return pd.DataFrame(means / np.outer(within, within), factors, factors)
