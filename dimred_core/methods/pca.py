"""Principal component analysis, exact."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.base import (
    Fit,
    Method,
    Model,
    components_setting,
    lowered_to_rank,
)
from dimred_core.methods.factors.rotation import ROTATIONS, rotate
from dimred_core.methods.orientation import fixed_signs
from dimred_core.methods.spectrum import (
    centered_blocks,
    checked_deviations,
    covariance_spectrum,
    mean_and_covariance,
    wide_spectrum,
)
from dimred_core.notes import Note, info, warning
from dimred_core.parameters import Settings, setting
from dimred_core.stored import stored


@stored("pca")
@dataclass(frozen=True)
class PcaSettings(Settings):
    k: int = components_setting()
    rotation: str = setting(
        "none",
        label="Rotation",
        help="Turns the kept components so that each follows fewer columns. They keep the same "
        "variance between them.",
        choices={name: ROTATIONS[name] for name in ("none", "varimax", "oblimin", "promax")},
        advanced=True,
    )


@stored("pca-model")
@dataclass(frozen=True, eq=False)
class PcaModel(Model):
    mean: np.ndarray
    deviations: np.ndarray  # of each column
    eigenvalues: np.ndarray  # of every component, kept or not
    weights: np.ndarray  # columns by kept components, before any rotation
    from_matrix: bool = False  # fitted to correlations, so the columns' units are unknown
    rotation: np.ndarray | None = None  # rotated loadings = unrotated loadings @ rotation

    @property
    def k(self) -> int:
        return self.weights.shape[1]

    @property
    def rank(self) -> int:
        """How many components have any variance."""
        return int(np.count_nonzero(self.eigenvalues))

    @property
    def pattern(self) -> np.ndarray:
        """How far each column moves, in its prepared units, for one deviation of a component."""
        pattern = self.weights * np.sqrt(self.eigenvalues[: self.k])
        return pattern if self.rotation is None else pattern @ self.rotation

    @property
    def loadings(self) -> np.ndarray:
        """The pattern in deviations: correlations, unless the components are correlated."""
        return self.pattern / np.where(self.deviations, self.deviations, np.inf)[:, None]

    @property
    def phi(self) -> np.ndarray:
        """Correlations between the kept components."""
        if self.rotation is None:
            return np.eye(self.k)
        return np.linalg.inv(self.rotation.T @ self.rotation)

    @property
    def score_weights(self) -> np.ndarray:
        """From centred rows to scores. Rotated scores have unit variance, as in psych and SPSS."""
        if self.rotation is None:
            return self.weights
        return self.weights / np.sqrt(self.eigenvalues[: self.k]) @ np.linalg.inv(self.rotation).T

    def first(self, k: int) -> "PcaModel":
        return replace(self, weights=self.weights[:, :k].copy(), rotation=None)

    def place(self, values: np.ndarray) -> np.ndarray:
        if self.from_matrix:
            return super().place(values)
        weights = self.score_weights
        blocks = [block @ weights for block in centered_blocks(values, self.mean)]
        return np.concatenate(blocks) if blocks else np.empty((0, self.k))

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates @ (self.weights if self.rotation is None else self.pattern).T + self.mean

    def variance_shares(self) -> np.ndarray:
        variances = self.eigenvalues.copy()
        if self.rotation is not None:
            variances[: self.k] = np.sum(self.pattern * (self.pattern @ self.phi), axis=0)
        return variances / variances.sum()

    def summary(self) -> dict[str, Any]:
        return {
            "eigenvalues": self.eigenvalues,
            "variance_ratio": self.eigenvalues / self.eigenvalues.sum(),
            "loadings": self.loadings,
        } | ({} if self.rotation is None else {"phi": self.phi})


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


def keep_components(
    full: PcaModel, settings: PcaSettings
) -> tuple[PcaModel, PcaSettings, tuple[Note, ...]]:
    """The first k of all components, rotated if asked; the settings really used; and any note."""
    most = len(full.eigenvalues) if settings.rotation == "none" else full.rank
    k, notes = lowered_to_rank(settings.k, most)
    model = full.first(k)
    if settings.rotation != "none":
        # psych's principal() takes its promax from stats, unlike its fa().
        method = "promax_stats" if settings.rotation == "promax" else settings.rotation
        model = replace(model, rotation=rotate(model.loadings, method).transform)
    return model, replace(settings, k=k), notes


def fit(prepared: Prepared, settings: PcaSettings) -> Fit:
    full = decompose(prepared)
    model, used, notes = keep_components(full, settings)
    if model.from_matrix:
        return Fit(model.loadings, used, model, notes + _matrix_notes(full))
    return Fit(model.place(prepared.values), used, model, notes)


def _matrix_notes(full: PcaModel) -> tuple[Note, ...]:
    notes = [
        info(
            "loadings-as-coordinates",
            "A correlation matrix has no rows to score, so the coordinates are loadings.",
        )
    ]
    if full.eigenvalues.sum() > np.sum(full.deviations**2) * (1 + 1e-6):
        notes.append(
            warning(
                "impossible-correlations",
                "No complete table could give these correlations, perhaps because they were "
                "rounded or mistyped. The negative eigenvalues were set to zero.",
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
