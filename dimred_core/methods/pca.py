"""Principal component analysis, exact."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.base import Fit, Method, Model, k_setting, lowered
from dimred_core.methods.spectrum import (
    centered_blocks,
    checked_deviations,
    covariance_spectrum,
    mean_and_covariance,
    wide_spectrum,
)
from dimred_core.notes import Note, info, warning
from dimred_core.parameters import Settings


@dataclass(frozen=True)
class PcaSettings(Settings):
    k: int = k_setting(2, "Components (k)", "How many components to keep.")


@dataclass(frozen=True, eq=False)
class PcaModel(Model):
    mean: np.ndarray
    deviations: np.ndarray  # of each column
    eigenvalues: np.ndarray  # of every component, kept or not
    weights: np.ndarray  # columns by kept components
    from_matrix: bool = False  # fitted to correlations, so the columns' units are unknown

    @property
    def loadings(self) -> np.ndarray:
        """Each column's correlation with each kept component; 0 for a constant column."""
        spread = np.sqrt(self.eigenvalues[: self.weights.shape[1]])
        return self.weights * spread / np.where(self.deviations, self.deviations, np.inf)[:, None]

    @property
    def rank(self) -> int:
        """How many components have any variance."""
        return int(np.count_nonzero(self.eigenvalues))

    def first(self, k: int) -> "PcaModel":
        return replace(self, weights=self.weights[:, :k].copy())

    def place(self, values: np.ndarray) -> np.ndarray:
        if self.from_matrix:
            return super().place(values)
        blocks = [block @ self.weights for block in centered_blocks(values, self.mean)]
        return np.concatenate(blocks) if blocks else np.empty((0, self.weights.shape[1]))

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates @ self.weights.T + self.mean

    def variance_shares(self) -> np.ndarray:
        return self.eigenvalues / self.eigenvalues.sum()

    def summary(self) -> dict[str, Any]:
        return {
            "eigenvalues": self.eigenvalues,
            "variance_ratio": self.variance_shares(),
            "loadings": self.loadings,
        }


def fixed_signs(weights: np.ndarray) -> np.ndarray:
    """The one sign rule: each column of weights has a positive sum. Multiply by the outcome.

    Where the sum is zero but for rounding, the first weight that is not zero is positive.
    """
    sizes = np.abs(weights)
    sums, negligible = weights.sum(axis=0), 1e-7 * sizes.max(axis=0)
    leading = weights[np.argmax(sizes > negligible, axis=0), np.arange(weights.shape[1])]
    return np.where(np.where(np.abs(sums) > negligible, sums, leading) < 0, -1.0, 1.0)


def axes_from_covariance(
    mean: np.ndarray, covariance: np.ndarray, rows: int | None = None
) -> PcaModel:
    """Every component of a covariance matrix (over n - 1), of which `rows` allow one fewer."""
    eigenvalues, axes = covariance_spectrum(covariance)
    count = len(mean) if rows is None else min(rows - 1, len(mean))
    deviations, axes = checked_deviations(np.diag(covariance)), axes[:, :count]
    return PcaModel(mean, deviations, eigenvalues[:count], axes * fixed_signs(axes))


def principal_axes(values: np.ndarray, k: int | None = None) -> PcaModel:
    """Every eigenvalue of a dense matrix, and the weights of every component or the first `k`."""
    rows, columns = values.shape
    if rows < 2:
        raise DimredError("Components need at least 2 rows.")
    if rows > columns:
        model = axes_from_covariance(*mean_and_covariance(values))
        return model if k is None else model.first(k)
    centered = np.subtract(values, values[0], dtype=float)
    shift = centered.mean(axis=0)
    centered -= shift
    deviations = checked_deviations(np.einsum("ij,ij->j", centered, centered) / (rows - 1))
    eigenvalues, axes = wide_spectrum(centered, deviations, min(k or rows, rows - 1))
    return PcaModel(values[0] + shift, deviations, eigenvalues, axes * fixed_signs(axes))


@stage
def decompose(prepared: Prepared) -> PcaModel:
    """Every component. A change of k slices this, and refits nothing."""
    if prepared.matrix is None:
        return principal_axes(prepared.values)
    model = axes_from_covariance(np.zeros(len(prepared.values)), prepared.values)
    return replace(model, from_matrix=True)


def fit(prepared: Prepared, settings: PcaSettings) -> Fit:
    full = decompose(prepared)
    k, notes = lowered("k", settings.k, len(full.eigenvalues), "the table has no more components")
    model, used = full.first(k), replace(settings, k=k)
    if model.from_matrix:
        return Fit(model.loadings, used, model, notes + _matrix_notes(full))
    return Fit(model.place(prepared.values), used, model, notes)


def _matrix_notes(full: PcaModel) -> tuple[Note, ...]:
    notes = [info("A correlation matrix has no rows to score, so the coordinates are loadings.")]
    if full.eigenvalues.sum() > np.sum(full.deviations**2) * (1 + 1e-6):
        notes.append(
            warning(
                "No complete table could give these correlations, perhaps because they were "
                "rounded or mistyped. The negative eigenvalues were set to zero."
            )
        )
    return tuple(notes)


METHOD = Method(
    name="pca",
    title="PCA",
    purpose="How many dimensions are there, and what does each mean?",
    settings=PcaSettings,
    fit=fit,
    axis="Component",
    takes=frozenset({"rows", "correlation"}),
)
