"""Counts of single cells with planted types, as a droplet experiment would give them."""

import numpy as np
import pandas as pd
from scipy import sparse

MARKERS_A_TYPE = 20


def planted_counts(cells: int, genes: int, types: int, depth: float, seed: int = 0):
    """A CSR matrix, and each cell's type. Type t raises the t-th run of marker genes eightfold."""
    rng = np.random.default_rng(seed)
    levels = rng.lognormal(0, 1.8, genes)
    levels[: types * MARKERS_A_TYPE] = np.quantile(
        levels, rng.uniform(0.55, 0.9, types * MARKERS_A_TYPE)
    )
    kinds = rng.integers(types, size=cells)
    totals = (depth * rng.lognormal(0, 0.5, cells)).astype(int) + 1
    edges = []
    for kind in range(types):
        own = levels.copy()
        own[kind * MARKERS_A_TYPE : (kind + 1) * MARKERS_A_TYPE] *= 8
        edges.append(np.cumsum(own) / own.sum())
    lines = [
        np.unique(np.searchsorted(edges[kind], np.sort(rng.random(total))), return_counts=True)
        for kind, total in zip(kinds, totals, strict=True)
    ]
    ends = np.cumsum([0, *(len(found) for found, _ in lines)], dtype=np.int32)
    data = np.concatenate([counts for _, counts in lines], dtype=np.float32)
    indices = np.concatenate([found for found, _ in lines], dtype=np.int32)
    return sparse.csr_matrix((data, indices, ends), shape=(cells, genes)), kinds


def annotated(counts, kinds):
    import anndata

    # Plain objects, since anndata 0.12 cannot write pandas' own string type.
    cells = pd.Index([f"cell-{at}" for at in range(len(kinds))], dtype=object)
    genes = pd.Index([f"G{at}" for at in range(counts.shape[1])], dtype=object)
    names = pd.Index([f"type {at}" for at in range(kinds.max() + 1)], dtype=object)
    obs = pd.DataFrame({"planted": pd.Categorical.from_codes(kinds, names)}, cells)
    return anndata.AnnData(counts, obs, pd.DataFrame(index=genes))
