"""Correlations and ranks of columns that may have gaps."""

import numpy as np

from dimred_core.data.ordering import order_of, tally
from dimred_core.data.steps.column_arrays import centered_blocks, over_blocks


def pearson(
    values: np.ndarray, fewest_pairs: int = 3, cases: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's correlation over the rows that have both (NaN if undefined), and their count.

    `cases` says how many times each row counts.
    """
    gaps = np.isnan(values)
    if gaps.any() or cases is not None:
        centered = values - np.nanmean(values, axis=0)
        centered[gaps] = 0.0
        seen = (~gaps).astype(float)
        counted = seen if cases is None else seen * cases[:, None]
        pulled = centered if cases is None else centered * cases[:, None]
        pairs, products, sums = seen.T @ counted, centered.T @ pulled, centered.T @ counted
        means = sums / np.where(pairs, pairs, 1)
        products -= sums * means.T
        spread = np.square(centered, out=centered).T @ counted
        squares = spread - sums * means
        squares[squares <= 1e-12 * spread] = np.nan
    else:
        products = np.zeros((values.shape[1],) * 2)
        for block in centered_blocks(values, values.mean(axis=0)):
            products += block.T @ block
        pairs = np.full(products.shape, float(len(values)))
        squares = np.where(np.ptp(values, axis=0) > 0, np.diag(products), np.nan)[:, None]
    matrix = products / np.sqrt(squares) / np.sqrt(squares).T
    matrix[pairs < fewest_pairs] = np.nan
    np.fill_diagonal(matrix, 1.0)
    return (matrix + matrix.T) / 2, pairs


def ranks(values: np.ndarray, cases: np.ndarray | None = None) -> np.ndarray:
    """From 1, with ties at their mean."""
    if cases is None:
        ranked = np.empty(values.T.shape)
        over_blocks(_rank, values.T, ranked)
        return ranked.T
    ranked = np.full(values.shape, np.nan)
    for column, found in zip(values.T, ranked.T, strict=True):
        seen = ~np.isnan(column)
        levels = np.unique(column[seen], return_inverse=True)[1]
        sizes = np.bincount(levels, cases[seen])
        found[seen] = (np.cumsum(sizes) - (sizes - 1) / 2)[levels]
    return ranked


def _rank(columns: np.ndarray, into: np.ndarray) -> None:
    """Several times as quick as pandas' and SciPy's, whose sorts are stable."""
    for column, found in zip(np.ascontiguousarray(columns), into, strict=True):
        ordered = column[order := order_of(column)]
        ends = np.cumsum(sizes := tally(ordered)[1])
        found[order] = np.where(np.isnan(ordered), np.nan, np.repeat(ends - (sizes - 1) / 2, sizes))


def standard_ranks(values: np.ndarray) -> np.ndarray:
    """With a mean of 0 and a deviation of 1. A gap, or a constant column, is 0."""
    ranked = ranks(values)
    counts = len(ranked) - (gaps := np.isnan(ranked)).sum(axis=0)
    ranked -= (counts + 1) / 2
    ranked[gaps] = 0
    deviations = np.sqrt(np.einsum("ij,ij->j", ranked, ranked) / np.maximum(counts, 1))
    ranked /= np.where(deviations, deviations, 1)
    return ranked
