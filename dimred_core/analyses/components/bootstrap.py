"""How far components move when the rows are resampled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred_core import work
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.methods.orientation import matched_axes
from dimred_core.methods.pca import PcaModel, principal_axes
from dimred_core.methods.spectrum import standardized

STABLE = 0.9  # the cosine that a resampled component must reach, nine times in ten
_OPERATIONS = 2e10  # the arithmetic that all of the refits may cost
_MOST_CELLS = 500_000
_BATCHES = 4


@dataclass(frozen=True, eq=False)
class LoadingIntervals:
    low: np.ndarray  # the 95% interval of each loading, columns by components
    high: np.ndarray
    congruence: np.ndarray  # of each component with its match, in nine resamples of ten
    resamples: int
    rows: int  # in each resample


def affordable_rows(rows: WeightedRows) -> WeightedRows:
    """The table, or a fixed sample of its rows that can be refitted many times."""
    return rows.sample(max(_MOST_CELLS // rows.values.shape[1], 2_000))


def affordable_refits(values: np.ndarray, fewest: int, most: int) -> int:
    side = min(values.shape)
    return int(np.clip(_OPERATIONS / (values.size * (side + 200) + 20 * side**3), fewest, most))


def congruence(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Tucker's coefficient between matching columns: 1 when they are proportional."""
    lengths = np.linalg.norm(first, axis=-2) * np.linalg.norm(second, axis=-2)
    return np.sum(first * second, axis=-2) / np.maximum(lengths, np.finfo(float).tiny)


def turned_towards(loadings: np.ndarray, model: PcaModel) -> np.ndarray:
    """Unrotated loadings, turned rigidly to face the model's and then rotated as the model's."""
    left, _, right = np.linalg.svd(loadings.T @ model.first(model.k).loadings)
    turned = loadings @ left @ right
    return turned if model.rotation is None else turned @ model.rotation


def refitted(rows: WeightedRows, model: PcaModel) -> PcaModel | None:
    """The model on other rows, scaled anew if it was standardised. None if they cannot bear it."""
    values, cases = rows.values, rows.cases
    if len(values) <= model.k or rows.size < 1.5 or not (values != values[0]).any():
        return None
    varying = model.deviations[model.deviations > 0]
    values = standardized(values, cases) if np.allclose(varying, 1) else values
    return principal_axes(values, model.k, cases)


def span_stability(rows: WeightedRows, model: PcaModel) -> np.ndarray:
    """For each k, the cosine of the widest angle by which the first k components' span moves."""
    sample = affordable_rows(rows)
    home = model if sample is rows else refitted(sample, model) or model
    cosines = _resample(sample, home, _span_cosines, most=60)
    return np.quantile(cosines, 0.1, axis=0)


@stage
def loading_intervals(prepared: Prepared, model: PcaModel) -> LoadingIntervals:
    rows = WeightedRows(prepared.values, prepared.weights)
    sample, estimate = affordable_rows(rows), model.loadings
    draws = _resample(sample, model, _aligned_loadings, most=200)
    # Fisher's z keeps an interval on a correlation inside its range. A pattern has no such range.
    bounded = np.allclose(model.phi, np.eye(model.k))
    stretch, back = (_fisher_z, np.tanh) if bounded else (np.asarray, np.asarray)
    matches = np.quantile(congruence(draws, estimate), 0.1, axis=0)
    # A sample overstates the spread by a known factor, but only for a component that stays put.
    shrink = np.where(matches >= STABLE, np.sqrt(sample.size / rows.size), 1)
    margin = 1.96 * shrink * stretch(draws).std(axis=0, ddof=1)
    low, high = back(stretch(estimate) - margin), back(stretch(estimate) + margin)
    return LoadingIntervals(low, high, matches, len(draws), len(sample.values))


def _fisher_z(correlations: np.ndarray) -> np.ndarray:
    return np.arctanh(correlations.clip(-1 + 1e-12, 1 - 1e-12))


def _span_cosines(refit: PcaModel, model: PcaModel) -> np.ndarray:
    overlap = model.weights.T @ refit.weights
    return np.array([np.linalg.svdvals(overlap[:k, :k])[-1] for k in range(1, model.k + 1)])


def _aligned_loadings(refit: PcaModel, model: PcaModel) -> np.ndarray:
    """Matched for order and sign. A rotation has no order of its own, so is matched by turning."""
    if model.rotation is not None:
        return turned_towards(refit.loadings, model)
    return matched_axes(refit.loadings, model.weights.T @ refit.weights)


def _resample(
    rows: WeightedRows, model: PcaModel, measure: Callable[..., Any], most: int
) -> np.ndarray:
    draws = affordable_refits(rows.values, fewest=20, most=most) // _BATCHES
    shared = (draws, rows, model, measure)
    batches = work.fan_out(_batch, range(_BATCHES), *shared, text="Resampling the rows")
    return np.array([outcome for batch in batches for outcome in batch])


def _batch(
    seed: int,
    draws: int,
    rows: WeightedRows,
    model: PcaModel,
    measure: Callable[..., Any],
) -> list[np.ndarray]:
    rng, outcomes = np.random.default_rng(seed), []
    for draw in range(draws):
        work.progress(draw / draws, "Resampling the rows")
        resample = rows[rng.integers(len(rows.values), size=len(rows.values))]
        if refit := refitted(resample, model):
            outcomes.append(measure(refit, model))
    return outcomes
