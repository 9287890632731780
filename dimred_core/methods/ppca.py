"""Probabilistic PCA (Tipping and Bishop), fitted by maximum likelihood to the observed cells."""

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
from dimred_core.methods.large_tables import fitting_sample, in_blocks
from dimred_core.methods.orientation import fixed_signs
from dimred_core.methods.pca import PcaModel, decompose_unweighted, principal_axes
from dimred_core.notes import Finding, Note, counted, info, percent, warning
from dimred_core.parameters import Settings, seed_setting
from dimred_core.stored import stored

_SAMPLE_ROWS, _SAMPLE_CELLS = 50_000, 8_000_000
_MOST_ROUNDS, _SETTLED = 500, 1e-7  # gain in log-likelihood for each cell
_HIDDEN_SHARE = 0.1
_FEWEST_HIDDEN = 20  # cells, under which their errors are too few to judge by
# A gain must be beyond chance and, since in a long table a trifle is, of some size too.
_CLEAR_ERRORS, _LEAST_GAIN = 3, 0.01


@stored("ppca")
@dataclass(frozen=True)
class PpcaSettings(Settings):
    k: int = components_setting()
    seed: int = seed_setting()


@stored("ppca-model")
@dataclass(frozen=True, eq=False)
class PpcaModel(Model):
    mean: np.ndarray
    weights: np.ndarray  # columns by components, orthonormal
    signal: np.ndarray  # each component's variance above the noise
    noise: float  # the variance in every direction that the components do not explain

    @property
    def pattern(self) -> np.ndarray:
        return self.weights * np.sqrt(self.signal)

    def completed(self, values: np.ndarray) -> np.ndarray:
        """The rows with each gap at its expected value, given the row's other cells."""
        seen = ~np.isnan(values)
        if seen.all():
            return values
        latent, _, _ = _posterior(self, np.where(seen, values - self.mean, 0), seen.astype(float))
        return np.where(seen, values, latent @ self.pattern.T + self.mean)

    def place(self, values: np.ndarray) -> np.ndarray:
        """Expected component scores. For a complete row these are PCA's."""
        width = len(self.mean) + len(self.signal) ** 2
        return in_blocks(
            lambda rows: (self.completed(rows) - self.mean) @ self.weights, values, width
        )

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates @ self.weights.T + self.mean

    def variance_shares(self) -> np.ndarray:
        return (self.signal + self.noise) / (self.signal.sum() + len(self.mean) * self.noise)

    def summary(self) -> dict[str, Any]:
        deviations = np.sqrt(np.sum(self.pattern**2, axis=1) + self.noise)
        return {
            "eigenvalues": self.signal + self.noise,
            "variance_ratio": self.variance_shares(),
            "loadings": self.weights * np.sqrt(self.signal + self.noise) / deviations[:, None],
            "noise_variance": self.noise,
        }


def _posterior(
    model: PpcaModel, centered: np.ndarray, seen: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each row's latent mean and covariance, and the log-likelihood less its constant."""
    pattern, k = model.pattern, len(model.signal)
    products = (pattern[:, :, None] * pattern[:, None, :]).reshape(len(pattern), k * k)
    precision = (seen @ products).reshape(-1, k, k) / model.noise + np.eye(k)
    covariance, pull = np.linalg.inv(precision), centered @ pattern / model.noise
    latent = np.einsum("nij,nj->ni", covariance, pull)
    misfit = np.vdot(centered, centered) / model.noise - np.vdot(latent, pull)
    volume = np.linalg.slogdet(precision)[1].sum() + seen.sum() * np.log(model.noise)
    return latent, covariance, -(misfit + volume) / 2


def _closed_form(axes: PcaModel, k: int) -> PpcaModel:
    kept, rest = axes.eigenvalues[:k], axes.eigenvalues[k:]
    noise = max(rest.sum() / max(len(axes.mean) - k, 1), 1e-9 * kept[-1])
    return PpcaModel(axes.mean, axes.weights[:, :k].copy(), np.maximum(kept - noise, 0), noise)


def _improved(model: PpcaModel, cells: np.ndarray, seen: np.ndarray) -> tuple[PpcaModel, float]:
    """One round of expectation-maximisation, and the log-likelihood before it."""
    centered = (cells - model.mean) * seen
    latent, covariance, likelihood = _posterior(model, centered, seen)
    rows, k = latent.shape
    design = np.column_stack([latent, np.ones(rows)])
    moments = design[:, :, None] * design[:, None, :]
    moments[:, :k, :k] += covariance
    normal = (seen.T @ moments.reshape(rows, -1)).reshape(-1, k + 1, k + 1)
    target = centered.T @ design
    solved = np.linalg.solve(normal + 1e-9 * np.eye(k + 1), target[:, :, None])[:, :, 0]
    total = np.vdot(centered, centered)
    noise = max(total - np.vdot(solved, target), 1e-9 * total) / seen.sum()
    # Folding the latents' own mean and spread into the pattern saves most of the rounds.
    shift = latent.mean(axis=0)
    spread = np.linalg.cholesky(moments[:, :k, :k].mean(axis=0) - np.outer(shift, shift))
    weights, singular, _ = np.linalg.svd(solved[:, :k] @ spread, full_matrices=False)
    mean = model.mean + solved[:, k] + solved[:, :k] @ shift
    return PpcaModel(mean, weights * fixed_signs(weights), singular**2, noise), likelihood


def _fit_around_gaps(values: np.ndarray, k: int) -> tuple[PpcaModel, tuple[Note, ...]]:
    seen, cells = (~np.isnan(values)).astype(float), np.nan_to_num(values)
    means = cells.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    axes = principal_axes(np.where(seen, cells, means), k)
    model = _closed_form(axes, min(k, axes.rank))
    # With no noise or no signal to start from, the rounds would never move.
    least = 0.05 * axes.eigenvalues[len(model.signal) - 1]
    model = replace(model, signal=np.maximum(model.signal, least), noise=max(model.noise, least))
    best = -np.inf
    for done in range(_MOST_ROUNDS):
        work.progress(1 - 0.95**done, "Fitting around the missing cells")
        model, likelihood = _improved(model, cells, seen)
        if likelihood - best < _SETTLED * seen.sum():
            return model, ()
        best = likelihood
    text = f"The fit had not settled after {_MOST_ROUNDS} rounds. Try fewer components."
    return model, (warning("not-converged", text),)


def _rows_affordable(values: np.ndarray, k: int) -> int:
    return max(2_000, min(_SAMPLE_ROWS, _SAMPLE_CELLS // (values.shape[1] + 4 * k * k)))


def fit(prepared: Prepared, settings: PpcaSettings) -> Fit:
    values = prepared.values
    notes: tuple[Note, ...] = ()
    if gaps := int(np.isnan(values).sum()):
        most = _rows_affordable(values, settings.k)
        chosen, sampled = fitting_sample(len(values), most, settings.seed)
        model, unsettled = _fit_around_gaps(values[chosen], settings.k)
        text = f"The fit used the observed cells only, around {counted(gaps, 'missing cell')}."
        notes = (info("observed-cells-only", text), *sampled, *unsettled)
    else:
        axes = decompose_unweighted(prepared)
        model = _closed_form(axes, min(settings.k, axes.rank))
    k, fewer = lowered_to_rank(settings.k, len(model.signal))
    return Fit(model.place(values), replace(settings, k=k), model, notes + fewer)


def examine(prepared: Prepared, fitted: Fit[PpcaSettings, PpcaModel]) -> Examination:
    """Hide some known cells, refit, and see how well they are predicted."""
    k, seed = fitted.settings.k, fitted.settings.seed
    most = min(5_000, _rows_affordable(prepared.values, k))
    values = prepared.values[sample_rows(len(prepared.values), most, seed)]
    hidden = (np.random.default_rng(seed).random(values.shape) < _HIDDEN_SHARE) & ~np.isnan(values)
    if hidden.sum() < _FEWEST_HIDDEN:
        return Examination(None, ())
    model, _ = _fit_around_gaps(np.where(hidden, np.nan, values), k)
    guessed = model.completed(np.where(hidden, np.nan, values))
    errors = np.where(hidden, guessed - values, 0) ** 2
    baseline = np.where(hidden, model.mean - values, 0) ** 2
    finding = _prediction_finding(errors, baseline, int(hidden.sum()))
    return Examination(finding, (_saved_by_column(prepared, errors, baseline),))


def _prediction_finding(errors: np.ndarray, baseline: np.ndarray, hidden: int) -> Finding:
    """From each cell's squared error under the model, and under its column's mean."""
    gains = (baseline - errors).sum(axis=1)
    gain = gains.sum() / baseline.sum()
    test = f"In a test that hid {hidden:,} known cells, the model"
    if gain < _LEAST_GAIN or gains.mean() < _CLEAR_ERRORS * gains.std() / np.sqrt(len(gains)):
        text = f"{test} did not clearly predict them better than each column's mean."
        return Finding("gaps-unpredicted", text, tone="nothing")
    return Finding(
        "gaps-predicted",
        f"{test} predicted them with {percent(gain)} less squared error than the mean.",
    )


def _saved_by_column(prepared: Prepared, errors: np.ndarray, baseline: np.ndarray) -> Detail:
    tested = baseline.any(axis=0)
    left = errors.sum(axis=0)[tested] / baseline.sum(axis=0)[tested]
    columns = {
        "Column": np.array(prepared.columns)[tested],
        "Missing (%)": 100 * np.isnan(prepared.values).mean(axis=0)[tested],
        "Error saved (%)": 100 * (1 - left),
    }
    frame = pd.DataFrame(columns).round(1)
    frame = frame.sort_values("Missing (%)", ascending=False, kind="stable", ignore_index=True)
    caption = (
        "Squared error saved on hidden cells, against guessing the mean. Near zero or below, the "
        "other columns say nothing about this one."
    )
    return Detail("Predicting hidden cells", caption, "table", frame)


METHOD = Method(
    name="ppca",
    title="Probabilistic PCA",
    purpose="What are the components when many cells are missing?",
    settings=PpcaSettings,
    fit=fit,
    axis="Component",
    keeps_gaps=True,
    examine=examine,
)
