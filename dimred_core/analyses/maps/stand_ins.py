"""Data that a method can be fitted to in place of the real rows: a part of them, or their twin."""

from dataclasses import replace
from typing import Any

import numpy as np

from dimred_core.cache import digest, stage
from dimred_core.data.correlation import standard_ranks
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.data.steps.column_arrays import over_blocks
from dimred_core.data.text.twin import text_twin
from dimred_core.errors import DimredError
from dimred_core.methods.large_tables import row_blocks

# Each round of mending brings the twin's correlations nearer to the table's.
_ROUNDS = 4
_ROWS_FOR_CORRELATIONS = 10_000
_WIDEST_MENDED = 300


def stand_in(prepared: Prepared, name: str, values: Any, positions: np.ndarray) -> Prepared:
    """Other values under a cache key of their own. Only `values` changes, not `frame`."""
    table = replace(prepared.table, digest=digest(prepared, name))
    return replace(prepared, table=table, rows=prepared.rows[positions], values=values)


@stage
def noise_twin(prepared: Prepared) -> Prepared:
    """The same values in each column and about the same correlations, but no groups.

    Each column is dealt out again in the order of a correlated normal draw (a Gaussian copula).
    A row of the twin is no row of the table, so labels do not apply to it.
    """
    if prepared.matrix:
        raise DimredError(
            f"A noise twin is made from rows, and a {prepared.matrix} matrix has none."
        )
    values, rng = prepared.values, np.random.default_rng(0)
    if prepared.text:
        twin = text_twin(prepared, rng)
    else:
        twin = (
            _dense_twin(values, rng)
            if isinstance(values, np.ndarray)
            else _sparse_twin(values, rng)
        )
    return stand_in(prepared, "noise twin", twin, np.arange(len(prepared.rows)))


def _dense_twin(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    root = _normal_root(values[sample_rows(len(values), _ROWS_FOR_CORRELATIONS, 0)], rng)
    twin = np.empty(values.shape, order="F")
    for rows in row_blocks(twin):
        twin[rows] = rng.normal(size=(len(twin[rows]), len(root))) @ root
    _deal(values, twin)
    twin.setflags(write=False)
    return twin


def _deal(values: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Overwrite each column of draws with the real column's values, in the draws' order."""

    def deal(reals: np.ndarray, block: np.ndarray) -> None:
        for real, drawn in zip(reals, block, strict=True):
            known = np.flatnonzero(~np.isnan(real))
            order = known[np.argsort(drawn[known])]
            drawn[:] = np.nan
            drawn[order] = np.sort(real[known])

    over_blocks(deal, values.T, draws.T)
    return draws


def _normal_root(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A matrix that turns independent normal draws into ones that give the table's correlations."""
    ranks = standard_ranks(values)
    rows, width = ranks.shape
    if width >= rows:
        return ranks / np.sqrt(rows)
    wanted = ranks.T @ ranks / rows
    normal, noise = wanted.copy(), rng.normal(size=(_ROWS_FOR_CORRELATIONS, width))
    like = np.asfortranarray(values[rng.integers(rows, size=len(noise))])
    # Ties weaken a correlation, so discrete columns need a stronger one in the normal draw.
    for _ in range(_ROUNDS if width <= _WIDEST_MENDED else 0):
        trial = standard_ranks(_deal(like, (_root(normal) @ noise.T).T))
        normal = np.clip(normal + wanted - trial.T @ trial / len(trial), -1, 1)
    return _root(normal)


def _root(correlations: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(correlations)
    return (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T


def _sparse_twin(values: Any, rng: np.random.Generator) -> Any:
    """Sparse columns are too many to correlate, so each is shuffled alone."""
    twin = values.tocsc(copy=True)
    for start, end in zip(twin.indptr[:-1], twin.indptr[1:], strict=True):
        twin.indices[start:end] = rng.choice(values.shape[0], end - start, replace=False)
    return twin.tocsr()
