"""Principal component analysis, exact."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.base import Fit, Method, Model, k_setting, lowered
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

    @property
    def loadings(self) -> np.ndarray:
        """Each column's correlation with each kept component."""
        spread = np.sqrt(self.eigenvalues[: self.weights.shape[1]])
        return self.weights * spread / self.deviations[:, None]

    def place(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) @ self.weights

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
    """The one sign rule: each column of weights has a positive sum. Multiply by the outcome."""
    sums = weights.sum(axis=0)
    return np.where(sums < 0, -1.0, 1.0)


def principal_axes(values: np.ndarray) -> PcaModel:
    """Every component of a dense matrix."""
    mean = values.mean(axis=0)
    centered = values - mean
    _, singular, axes = np.linalg.svd(centered, full_matrices=False)
    count = min(len(values) - 1, values.shape[1])
    weights = axes[:count].T * fixed_signs(axes[:count].T)
    eigenvalues = singular[:count] ** 2 / (len(values) - 1)
    return PcaModel(mean, centered.std(axis=0, ddof=1), eigenvalues, weights)


@stage
def decompose(prepared: Prepared) -> PcaModel:
    """Every component. A change of k slices this, and refits nothing."""
    return principal_axes(prepared.values)


def fit(prepared: Prepared, settings: PcaSettings) -> Fit:
    full = decompose(prepared)
    k, notes = lowered("k", settings.k, len(full.eigenvalues), "the table has no more components")
    model = replace(full, weights=full.weights[:, :k].copy())
    return Fit(model.place(prepared.values), replace(settings, k=k), model, notes)


METHOD = Method(
    name="pca",
    title="PCA",
    purpose="How many dimensions are there, and what does each mean?",
    settings=PcaSettings,
    fit=fit,
    axis="Component",
)
