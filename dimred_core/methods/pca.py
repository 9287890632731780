"""Principal component analysis."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.weights import cases_of
from dimred_core.errors import DimredError
from dimred_core.methods.base import (
    Fit,
    Method,
    Model,
    components_setting,
    lowered_to_rank,
)
from dimred_core.methods.factors.rotation import ROTATIONS, rotate
from dimred_core.methods.leading_axes import FEWEST_LINES, LeadingAxes, leading_axes
from dimred_core.methods.orientation import fixed_signs
from dimred_core.methods.spectrum import (
    centered_rows,
    checked_deviations,
    covariance_spectrum,
    mean_and_covariance,
    projected,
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
    solver: str = setting(
        "auto",
        label="Solver",
        help="With over 1,000 rows and columns, finding only the kept components is far quicker.",
        choices={"auto": "Only the kept components, if large", "exact": "Every component"},
        advanced=True,
    )


@stored("pca-model")
@dataclass(frozen=True, eq=False)
class PcaModel(Model):
    mean: np.ndarray
    deviations: np.ndarray  # of each column
    eigenvalues: np.ndarray  # of every component, kept or not, unless the rest have a `remainder`
    weights: np.ndarray  # columns by kept components, before any rotation
    from_matrix: bool = False  # fitted to correlations, so the columns' units are unknown
    rotation: np.ndarray | None = None  # rotated loadings = unrotated loadings @ rotation
    remainder: float = 0.0  # the variance of the components that were not worked out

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
        return projected(values, self.mean, self.deviations, self.score_weights)

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates @ (self.weights if self.rotation is None else self.pattern).T + self.mean

    def variance_shares(self) -> np.ndarray:
        variances = self.eigenvalues.copy()
        if self.rotation is not None:
            variances[: self.k] = np.sum(self.pattern * (self.pattern @ self.phi), axis=0)
        return variances / (variances.sum() + self.remainder)

    def summary(self) -> dict[str, Any]:
        return {
            "eigenvalues": self.eigenvalues,
            "variance_ratio": self.eigenvalues / (self.eigenvalues.sum() + self.remainder),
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


def principal_axes(
    values: np.ndarray, k: int | None = None, cases: np.ndarray | None = None
) -> PcaModel:
    """Every eigenvalue of a dense matrix, and the weights of every component or the first `k`."""
    rows, columns = values.shape
    if rows < 2:
        raise DimredError("Components need at least 2 rows.")
    if rows > columns:
        model = axes_from_covariance(*mean_and_covariance(values, cases))
        return model if k is None else model.first(k)
    mean, centered = centered_rows(values, cases)
    deviations = checked_deviations(np.einsum("ij,ij->j", centered, centered) / (rows - 1))
    eigenvalues, axes = wide_spectrum(centered, deviations, min(rows if k is None else k, rows - 1))
    return PcaModel(mean, deviations, eigenvalues, axes * fixed_signs(axes))


@stage
def decompose(prepared: Prepared) -> PcaModel:
    """Every component. A change of k slices this, and refits nothing."""
    if prepared.matrix is None:
        return principal_axes(prepared.values, cases=cases_of(prepared.weights))
    model = axes_from_covariance(np.zeros(len(prepared.values)), prepared.values)
    return replace(model, from_matrix=True)


@stage
def whole_spectrum(prepared: Prepared) -> PcaModel:
    """Every eigenvalue. A large wide table has no weights with them: they are most of the cost."""
    if prepared.matrix is None and FEWEST_LINES <= len(prepared.rows) <= len(prepared.columns):
        return principal_axes(prepared.values, 0, cases_of(prepared.weights))
    return decompose(prepared)


def decompose_unweighted(prepared: Prepared) -> PcaModel:
    """For a method that counts each row once."""
    return principal_axes(prepared.values) if prepared.weights else decompose(prepared)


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
    if settings.solver == "auto" and not prepared.matrix:
        found = leading_axes(prepared.values, settings.k, cases_of(prepared.weights))
        if found:
            return _leading_fit(found, settings)
    full = decompose(prepared)
    model, used, notes = keep_components(full, settings)
    if model.from_matrix:
        return Fit(model.loadings, used, model, notes + _matrix_notes(full))
    return Fit(model.place(prepared.values), used, model, notes)


def _leading_fit(found: LeadingAxes, settings: PcaSettings) -> Fit:
    signs, rest = fixed_signs(found.axes), np.sum(found.deviations**2) - found.eigenvalues.sum()
    axes = PcaModel(found.mean, found.deviations, found.eigenvalues, found.axes * signs)
    model, used, notes = keep_components(replace(axes, remainder=max(float(rest), 0.0)), settings)
    if found.settled < model.k:
        text = (
            f"From component {found.settled + 1} on, many directions hold almost the same "
            "variance, and these are near the strongest. For exactly those, set solver to exact."
        )
        notes += (info("components-approximate", text),)
    return Fit(found.scores * signs @ (model.weights.T @ model.score_weights), used, model, notes)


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
    uses_weights=True,
    takes=frozenset({"rows", "correlation"}),
)
