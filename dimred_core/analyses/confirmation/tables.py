"""What a fitted one-group model says about its parameters and its factors."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from dimred_core.analyses.confirmation.estimation import Estimate
from dimred_core.analyses.confirmation.inference import Inference
from dimred_core.analyses.confirmation.layout import Kind
from dimred_core.work import progress

_NAMES = ["left", "operator", "right"]
_MOST_MODIFICATIONS = 50


def parameter_table(inference: Inference) -> pd.DataFrame:
    from scipy.special import ndtr

    layout, implied = inference.estimate.layout, inference.estimate.groups[0].implied
    values, errors = implied.values.copy(), inference.errors[0]
    values[layout.item_variances] = np.diag(implied.residuals)[
        layout.cells[layout.item_variances, 1]
    ]
    z = values / np.where(layout.slots[0] < 0, np.nan, errors)
    loadings, higher, residuals, disturbances = implied.standardized()
    intercepts = implied.intercepts / np.sqrt(np.diag(implied.covariances))
    parts = (loadings, higher, _as_shown(residuals), _as_shown(disturbances), np.diag(intercepts))
    standardized = [
        parts[kind][first, second] if kind < len(parts) else value
        for (kind, first, second), value in zip(layout.cells, values, strict=True)
    ]
    table = pd.DataFrame([layout.describe(cell) for cell in layout.cells], columns=_NAMES).assign(
        estimate=values, se=errors, z=z, p=2 * ndtr(-np.abs(z)), standardized=standardized
    )
    return table[~layout.of_kind(Kind.MEAN)].reset_index(drop=True)


def _as_shown(residuals: np.ndarray) -> np.ndarray:
    """A residual variance as a share of the whole variance, and a covariance as a correlation."""
    unique = np.diag(residuals)
    spread = np.sqrt(np.where(unique > 0, unique, np.nan))
    shown = residuals / np.outer(spread, spread)
    np.fill_diagonal(shown, unique)
    return shown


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
        shared = estimate.shared_with_unknowns(0, cells[block])
        whole = np.diag(group.information(cells[block], cells[block]))
        own = whole - np.sum(shared @ estimate.inverse_information * shared, axis=1)
        score = group.score(cells[block])
        # Where nothing is left, freeing the parameter would leave the model unidentified.
        change[block] = score / np.where(own > 1e-7 * whole, own, np.inf)
        index[block] = score * change[block]
    top = np.argsort(-index, kind="stable")[: min(_MOST_MODIFICATIONS, np.count_nonzero(index))]
    table = pd.DataFrame([layout.describe(cell) for cell in cells[top]], columns=_NAMES)
    return table.assign(modification_index=index[top], expected_change=change[top])


def validity_table(estimate: Estimate) -> pd.DataFrame:
    """Composite reliability and average variance extracted, with reverse-keyed items turned."""
    loadings, _, residuals, _ = estimate.groups[0].implied.standardized()
    measured, lines = loadings.any(axis=0), []
    for column in loadings.T[measured]:
        keys, count = np.sign(column), np.count_nonzero(column)
        true = (keys @ column) ** 2
        reliability = true / (true + keys @ residuals @ keys)
        lines.append((count, reliability, np.sum(column**2) / max(count, 1)))
    names = np.array(estimate.layout.factors)[measured]
    return pd.DataFrame(lines, names, ["items", "composite_reliability", "ave"])


def htmt_table(estimate: Estimate, geometric: bool) -> pd.DataFrame:
    """Correlations between two factors' items, over those within each. NaN for a lone item."""
    group, measured = estimate.groups[0], estimate.layout.members.any(axis=0)
    factors = np.array(estimate.layout.factors)[measured]
    sizes = np.abs(group.sample.correlations)
    cells = np.log(np.maximum(sizes, 1e-300)) if geometric else sizes
    np.fill_diagonal(cells, 0.0)
    members = estimate.layout.members[:, measured].astype(float)
    pairs = members.T @ (1 - np.eye(len(cells))) @ members
    means = members.T @ cells @ members / np.where(pairs > 0, pairs, np.nan)
    means = np.exp(means) if geometric else means
    within = np.sqrt(np.maximum(np.diag(means), 1e-300))
    return pd.DataFrame(means / np.outer(within, within), factors, factors)
