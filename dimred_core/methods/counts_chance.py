"""Which axes of a table of counts beat chance.

Shuffling columns, as parallel analysis does, will not serve: a row's shares add up to one, and a
row with a small total is noisier than one with a large total.
"""

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.input_kinds import InputKind, kind_of
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.ca import CaModel, correspondence_axes, row_sizes
from dimred_core.methods.parallel_analysis import (
    FEWEST_DRAWS,
    MOST_DRAWS,
    ParallelAnalysis,
    compare_with_chance,
    tossed_spectra,
)

LEVEL = 0.05
_TABLES, _ROUNDS = 999, 100
_MOST_COUNTED = 10**15
_MOST_CELLS, _OPERATIONS = 2_000_000, 1e10


@stage
def chance_for_counts(prepared: Prepared, by_total: bool) -> ParallelAnalysis | None:
    """None for a cross-table of something other than whole counts, such as percentages.

    Rows weigh `by_total` in correspondence analysis, and by their weights alone in PCA.
    """
    if kind_of(prepared) is InputKind.CROSS_TABLE and prepared.preparation.transform == "none":
        model = correspondence_axes(prepared)
        return _by_drawing_tables(prepared, model) if model.counted else None
    cases = prepared.weights.cases if prepared.weights else np.ones(len(prepared.rows))
    sizes = row_sizes(prepared) if by_total else cases
    return _by_tossing_signs(prepared, sizes)


def _by_drawing_tables(prepared: Prepared, model: CaModel) -> ParallelAnalysis:
    """Each axis against as many counts, drawn from the table that the axes before it give."""
    rng, masses = np.random.default_rng(0), row_sizes(prepared) / model.counted
    independent = np.outer(masses, model.masses)
    points, standard = model.place(prepared.values), model.axes / np.sqrt(model.masses)[:, None]
    observed = model.inertias
    chance, threshold = np.zeros((2, len(observed)))
    count = 0
    while count < len(observed):
        shares = np.maximum(independent * (1 + points[:, :count] @ standard[:, :count].T), 0)
        drawn = int(min(model.counted, _MOST_COUNTED))
        tables = rng.multinomial(drawn, (shares / shares.sum()).ravel(), _TABLES)
        inertias = _inertias(tables.reshape(-1, *shares.shape) / drawn)[:, count : len(observed)]
        chance[count:] = inertias.mean(axis=0)
        threshold[count:] = np.quantile(inertias, 1 - LEVEL, axis=0, method="higher")
        # All that is left must beat chance too, which at the first axis is the chi-square test.
        in_all = np.quantile(inertias.sum(axis=1), 1 - LEVEL, method="higher")
        threshold[count] = max(threshold[count], in_all - observed[count + 1 :].sum())
        if observed[count] <= threshold[count] + 1e-12:
            break
        count += 1
    return ParallelAnalysis(observed, chance, threshold, count, _TABLES)


def _inertias(tables: np.ndarray) -> np.ndarray:
    expected = tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True)
    residuals = (tables - expected) / np.sqrt(np.where(expected > 0, expected, 1))
    return np.linalg.svd(residuals, compute_uv=False) ** 2


def _by_tossing_signs(prepared: Prepared, sizes: np.ndarray) -> ParallelAnalysis:
    """Tossing each cell's sign keeps its own noise, however much larger than Poisson's that is.

    See Hong, Sheng and Dobriban's signflip parallel analysis.
    """
    width = len(prepared.columns)
    rows = sample_rows(len(sizes), max(_MOST_CELLS // width, 500), 0)
    values, masses = prepared.values[rows], sizes[rows] / sizes[rows].sum()
    residuals = ((values - masses @ values) * np.sqrt(masses)[:, None]).astype(np.float32)
    # The two directions in which the real table cannot vary, and a tossed one could.
    down, across = np.sqrt(masses), _level_direction(prepared)
    side = min(residuals.shape)
    draws = int(np.clip(_OPERATIONS / (residuals.size * (side + 100)), FEWEST_DRAWS, MOST_DRAWS))
    opened = residuals * _reopening(residuals, across**2)
    spectra = tossed_spectra(_toss, draws, opened, down, across)
    observed = _spectrum(residuals)
    totals = np.maximum(np.sum(spectra, axis=1, keepdims=True), 1e-30)
    return compare_with_chance(observed[: side - 1], spectra * observed.sum() / totals)


def _toss(
    rng: np.random.Generator, residuals: np.ndarray, down: np.ndarray, across: np.ndarray
) -> np.ndarray:
    tossed = residuals * (2 * rng.integers(2, size=residuals.shape, dtype=np.int8) - 1)
    tossed -= np.outer(down, down @ tossed)
    tossed -= np.outer(tossed @ across, across)
    return _spectrum(tossed)


def _reopening(residuals: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Dividing by the total passes a large column's noise to the others. This undoes that."""
    seen = np.einsum("ij,ij->j", residuals, residuals).astype(float) + 1e-30
    own = seen.copy()
    for _ in range(_ROUNDS):
        own *= seen / ((1 - 2 * shares) * own + shares * (shares @ own) + 1e-30)
    return np.sqrt(own / seen).astype(np.float32)


def _level_direction(prepared: Prepared) -> np.ndarray:
    direction = prepared.preparer.scaling.scale * (prepared.preparation.transform == "none")
    return direction / (np.linalg.norm(direction) or 1)


def _spectrum(values: np.ndarray) -> np.ndarray:
    tall = values if len(values) > values.shape[1] else values.T
    return np.maximum(np.linalg.eigvalsh(tall.T @ tall)[::-1], 0).astype(float)
