"""Correlations of the normal variables that ordered answers are taken to be cut from."""

from collections.abc import Iterator

import numpy as np

from dimred_core.work import progress

MOST_CATEGORIES = 11  # a scale from 0 to 10
_LIMIT = 0.999
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)
_FAR = 9.0  # stands in for an infinite threshold
_PAIRS_AT_ONCE = 1_000


def ordinal_codes(column: np.ndarray) -> np.ndarray | None:
    """Answers as 0, 1, ... with -1 for a gap, or None if the column has too many values."""
    seen = ~np.isnan(column)
    levels = np.unique(column[seen])
    if len(levels) > MOST_CATEGORIES:
        return None
    return np.where(seen, np.searchsorted(levels, column), -1).astype(np.int8)


def thresholds(codes: np.ndarray, cases: np.ndarray | None = None) -> np.ndarray:
    """Where a standard normal variable must be cut to give these shares of answers."""
    from scipy.special import ndtri

    counts = np.bincount(codes[codes >= 0], None if cases is None else cases[codes >= 0])
    return ndtri(np.cumsum(counts)[:-1] / counts.sum())


def polyserial_gain(
    column: np.ndarray, codes: np.ndarray, cases: np.ndarray | None = None
) -> float:
    """By how much cutting has shrunk this column's correlations with continuous columns."""
    steps = np.diff(np.unique(column[codes >= 0]))
    return float(deviation(column, cases) / (steps @ normal_density(thresholds(codes, cases))))


def deviation(column: np.ndarray, cases: np.ndarray | None) -> float:
    """Over n, skipping gaps."""
    seen = ~np.isnan(column)
    own = None if cases is None else cases[seen]
    squares = (column[seen] - np.average(column[seen], weights=own)) ** 2
    return float(np.sqrt(np.average(squares, weights=own)))


def normal_density(values: np.ndarray) -> np.ndarray:
    return np.exp(-(values**2) / 2) / np.sqrt(2 * np.pi)


def polychoric(
    codes: list[np.ndarray], start: np.ndarray, cases: np.ndarray | None = None
) -> np.ndarray:
    """Two-step estimates: thresholds from each column, then each pair's likelihood."""
    cuts = padded_thresholds(codes, cases)
    tables, matrix = cross_tables(codes, cases), np.eye(len(codes))
    for i, j in pair_blocks(len(codes)):
        counts = tables[i, :, j, :]
        matrix[i, j] = matrix[j, i] = most_likely(counts, cuts[i], cuts[j], start[i, j])
    return matrix


def padded_thresholds(codes: list[np.ndarray], cases: np.ndarray | None = None) -> np.ndarray:
    """One line for each column, of equal lengths, from minus to plus infinity."""
    cuts = np.full((len(codes), max(int(column.max()) for column in codes) + 2), _FAR)
    cuts[:, 0] = -_FAR
    for line, column in zip(cuts, codes, strict=True):
        line[1 : column.max() + 1] = thresholds(column, cases)
    return cuts


def pair_blocks(columns: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    firsts, seconds = np.triu_indices(columns, 1)
    for at in range(0, len(firsts), _PAIRS_AT_ONCE):
        progress(at / len(firsts), "Estimating polychoric correlations")
        yield firsts[at : at + _PAIRS_AT_ONCE], seconds[at : at + _PAIRS_AT_ONCE]


def cross_tables(codes: list[np.ndarray], cases: np.ndarray | None = None) -> np.ndarray:
    """Every pair's table of counts, as one product of indicator matrices."""
    width = max(int(column.max()) for column in codes) + 1
    answers, size = np.column_stack(codes), len(codes) * width
    tables, block = np.zeros((size, size)), max(256, 2_000_000 // size)
    for at in range(0, len(answers), block):
        chosen = answers[at : at + block, :, None] == np.arange(width, dtype=np.int8)
        roots = np.float32(1) if cases is None else np.sqrt(cases[at : at + block, None])
        indicators = chosen.reshape(-1, size) * roots
        tables += indicators.T @ indicators
    return tables.reshape(len(codes), width, len(codes), width)


def most_likely(
    counts: np.ndarray, row_cuts: np.ndarray, column_cuts: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Fisher scoring for many pairs at once, held inside a shrinking bracket."""
    rho = np.clip(start, -0.95, 0.95)
    low, high = np.full(len(rho), -_LIMIT), np.full(len(rho), _LIMIT)
    unsettled = np.arange(len(rho))
    for _ in range(60):
        now = rho[unsettled]
        chance, slope = cell_chances(row_cuts[unsettled], column_cuts[unsettled], now)
        score = np.sum(counts[unsettled] * slope / chance, axis=(1, 2))
        information = counts[unsettled].sum(axis=(1, 2)) * np.sum(slope**2 / chance, axis=(1, 2))
        low[unsettled] = np.where(score > 0, now, low[unsettled])
        high[unsettled] = np.where(score < 0, now, high[unsettled])
        proposed = now + score / np.maximum(information, 1e-300)
        inside = (proposed > low[unsettled]) & (proposed < high[unsettled]) | (proposed == now)
        rho[unsettled] = np.where(inside, proposed, (low[unsettled] + high[unsettled]) / 2)
        unsettled = unsettled[np.abs(rho[unsettled] - now) > 1e-6]
        if not len(unsettled):
            break
    return rho


def cell_chances(
    row_cuts: np.ndarray, column_cuts: np.ndarray, rho: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's probability under a bivariate normal, and its derivative in rho."""
    from scipy.special import ndtr

    h, k = row_cuts[:, 1:-1, None], column_cuts[:, None, 1:-1]
    products, squares = h * k, (h**2 + k**2) / 2

    def kernel(sine: np.ndarray) -> np.ndarray:
        sine = sine[..., None, None]
        return np.exp((products * sine - squares) / (1 - sine**2)) / (2 * np.pi)

    # The distribution function is the integral of the density over the angle arcsin(rho).
    angle = np.arcsin(rho)
    along = kernel(np.sin(np.outer((_NODES + 1) / 2, angle)))
    below = ndtr(row_cuts)[:, :, None] * ndtr(column_cuts)[:, None, :]
    below[:, 1:-1, 1:-1] += np.tensordot(_WEIGHTS / 2, along, 1) * angle[:, None, None]
    density = np.zeros_like(below)
    density[:, 1:-1, 1:-1] = kernel(rho) / np.cos(angle)[:, None, None]
    chance, slope = (np.diff(np.diff(corner, axis=1), axis=2) for corner in (below, density))
    return np.maximum(chance, 1e-14), slope
