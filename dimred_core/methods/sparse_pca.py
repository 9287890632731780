"""Sparse PCA: components that each use a few columns.

This is scikit-learn's objective, solved on the covariance's root so that the row count costs
nothing, and with the penalty in units of a correlation so that one default suits every table.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dimred_core import work
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.base import (
    Detail,
    Examination,
    Fit,
    Method,
    Model,
    components_setting,
    lowered_to_rank,
)
from dimred_core.methods.contrasts import with_contrasts
from dimred_core.methods.large_tables import in_blocks
from dimred_core.methods.orientation import fixed_signs, reading_order
from dimred_core.methods.parallel_analysis import compare_with_chance, shuffled_spectra
from dimred_core.methods.pca import PcaModel, decompose_unweighted, principal_axes
from dimred_core.methods.spectrum import standardized
from dimred_core.notes import Finding, counted, listing
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored

_MOST_SWEEPS, _TESTED_ROWS = 500, 3_000


@stored("sparse-pca")
@dataclass(frozen=True)
class SparsePcaSettings(Settings):
    k: int = components_setting()
    sparsity: float = setting(
        0.4,
        label="Sparsity",
        help="A column that correlates with a component by less than about this is left out of it.",
        low=0,
        high=0.95,
        slider=(0.0, 0.9, 0.05),
    )


@stored("sparse-pca-model")
@dataclass(frozen=True, eq=False)
class SparsePcaModel(Model):
    mean: np.ndarray
    weights: np.ndarray  # columns by components, each of unit length and mostly zeros
    patterns: np.ndarray  # the regression of the columns on the scores
    shares: np.ndarray  # of the variance that each component adds to those before it

    def place(self, values: np.ndarray) -> np.ndarray:
        return in_blocks(lambda block: (block - self.mean) @ self.weights, values, len(self.mean))

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates @ self.patterns + self.mean

    def variance_shares(self) -> np.ndarray:
        return self.shares

    def summary(self) -> dict[str, Any]:
        return {"loadings": self.weights, "variance_ratio": self.shares}

    def details(self, columns: tuple[str, ...]) -> tuple[Detail, ...]:
        order = reading_order(self.weights)
        used = order[self.weights[order].any(axis=1)]
        frame = pd.DataFrame(
            self.weights[used],
            columns=[f"Component {number + 1}" for number in range(len(self.shares))],
        )
        frame.insert(0, "Column", np.array(columns)[used])
        caption = (
            "Each component is this weighted sum of the prepared columns. Columns that no "
            "component uses are not listed."
        )
        return (Detail("Sparse loadings", caption, "table", frame),)


def _sparse_loadings(root: np.ndarray, k: int, thresholds: np.ndarray) -> np.ndarray:
    """Minimise |root - scores @ loadings|^2 / 2 + thresholds . |loadings|, one part at a time."""
    scores, loadings = np.eye(len(root), k), root[:k].copy()
    for sweep in range(_MOST_SWEEPS):
        work.progress(sweep / _MOST_SWEEPS, "Thinning the loadings")
        before, projected, overlaps = loadings.copy(), scores.T @ root, scores.T @ scores
        for j in range(k):
            free = projected[j] - overlaps[j] @ loadings + loadings[j]
            loadings[j] = _shrunk(free, thresholds)
        pulled, overlaps = root @ loadings.T, loadings @ loadings.T
        for j in range(k):
            score = pulled[:, j] - scores @ overlaps[j] + scores[:, j] * overlaps[j, j]
            scores[:, j] = score / np.linalg.norm(score)
        if np.abs(loadings - before).max() < 1e-5 * np.abs(loadings).max():
            break
    return loadings.T


def _shrunk(loadings: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Soft thresholding that never empties a component: its strongest column stays."""
    sizes = np.maximum(np.abs(loadings) - thresholds, 0)
    if not sizes.any():
        strongest = np.abs(loadings).argmax()
        sizes[strongest] = 0.01 * abs(loadings[strongest])
    return np.where(sizes > 0, np.copysign(sizes, loadings), 0.0)


def _ordered_model(full: PcaModel, root: np.ndarray, weights: np.ndarray) -> SparsePcaModel:
    """Put first the component that explains most, and so on for what is left unexplained."""
    left, waiting = root.copy(), list(range(weights.shape[1]))
    order, explained = [], []
    while waiting:
        scores = left @ weights[:, waiting]
        directions = scores / np.maximum(np.linalg.norm(scores, axis=0), 1e-9 * abs(root).max())
        covered = directions.T @ left
        best = int(np.argmax(np.sum(covered**2, axis=1)))
        left -= np.outer(directions[:, best], covered[best])
        explained.append(covered[best] @ covered[best])
        order.append(waiting.pop(best))
    weights = weights[:, order] * fixed_signs(weights[:, order]) + 0.0  # no negative zeros
    patterns = np.linalg.lstsq(root @ weights, root)[0]
    return SparsePcaModel(full.mean, weights, patterns, explained / full.eigenvalues.sum())


def fit(prepared: Prepared, settings: SparsePcaSettings) -> Fit:
    full = decompose_unweighted(prepared)
    k, notes = lowered_to_rank(settings.k, full.rank)
    root = (full.weights * np.sqrt(full.eigenvalues)).T[: full.rank].copy()
    loadings = _sparse_loadings(root, k, settings.sparsity * full.deviations)
    model = _ordered_model(full, root, loadings / np.linalg.norm(loadings, axis=0))
    return Fit(model.place(prepared.values), replace(settings, k=k), model, notes)


def _columns_correlate(prepared: Prepared) -> bool:
    rows = prepared.values[sample_rows(len(prepared.rows), _TESTED_ROWS, 0)]
    numbers = standardized(rows[:, : len(prepared.preparer.numbers)])
    values, sources = with_contrasts(numbers, rows, prepared.preparer)
    observed = principal_axes(values, 1).eigenvalues
    return compare_with_chance(observed, shuffled_spectra(values, sources)).count > 0


def examine(prepared: Prepared, fitted: Fit[SparsePcaSettings, SparsePcaModel]) -> Examination:
    weights, k = fitted.model.weights, fitted.settings.k
    sizes = np.count_nonzero(weights, axis=0)
    if not _columns_correlate(prepared):
        text = "The columns correlate no more than chance, so these components mean nothing."
        return Examination(Finding("columns-unrelated", text, tone="nothing"), ())
    if sizes.max() == 1:
        text = "Each component is a single column: at this sparsity, no columns move together."
        return Examination(Finding("single-column-components", text, tone="nothing"), ())
    plain = decompose_unweighted(prepared).variance_shares()[:k].sum()
    text = (
        f"A sparse component uses about {sizes.mean():,.0f} of the {len(weights):,} columns. "
        f"With {counted(k, 'component')} that keeps {fitted.model.shares.sum():.0%} of the "
        f"variance, against {plain:.0%} for PCA."
    )
    names = np.array(prepared.columns)
    detail = " ".join(
        f"Component {number}: {listing(names[np.argsort(-abs(column))[:size]], most=5)}."
        for number, (column, size) in enumerate(zip(weights.T[:3], sizes, strict=False), start=1)
    )
    return Examination(Finding("sparse-components", text, detail), ())


METHOD = Method(
    name="sparse-pca",
    title="Sparse PCA",
    purpose="Which few columns make up each component?",
    settings=SparsePcaSettings,
    fit=fit,
    axis="Component",
    examine=examine,
)
