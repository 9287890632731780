"""Exact eigenvalues and axes of a table, by the cheapest route that loses no accuracy."""

from collections.abc import Iterator

import numpy as np

from dimred_core.errors import DimredError

Spectrum = tuple[np.ndarray, np.ndarray]
"""Descending eigenvalues, and a column of weights for each."""

_BLOCK_CELLS = 2**17  # a centred block stays in the processor's cache
_UNEQUAL_SCALES = 1e4  # beyond this ratio of deviations, an eigensolver blurs the small components
_ROUNDING = float(np.finfo(float).eps)


def centered_blocks(values: np.ndarray, mean: np.ndarray) -> Iterator[np.ndarray]:
    """The rows less their mean, a few at a time, so that a tall table is never copied."""
    step = max(_BLOCK_CELLS // values.shape[1], 2_048)
    for start in range(0, len(values), step):
        yield values[start : start + step] - mean


def mean_and_covariance(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One pass, centred before any product is taken, so that an offset costs no digits."""
    rows, columns = values.shape
    # The median of a spread of rows is near the mean, and is exact for a constant column.
    origin = np.median(values[:: max(1, rows // 100)], axis=0).astype(float)
    sums, products = np.zeros(columns), np.zeros((columns, columns))
    with np.errstate(over="ignore", invalid="ignore"):
        for block in centered_blocks(values, origin):
            sums += np.ones(len(block)) @ block
            products += block.T @ block
        return origin + sums / rows, (products - np.outer(sums, sums / rows)) / (rows - 1)


def covariance_spectrum(covariance: np.ndarray) -> Spectrum:
    deviations = checked_deviations(np.diag(covariance))
    if not _unequal(deviations):
        return _symmetric_spectrum(covariance)
    units = np.where(deviations > 0, deviations, 1.0)
    eigenvalues, axes = _symmetric_spectrum(covariance / units / units[:, None])
    return _graded_spectrum(axes * np.sqrt(eigenvalues) * deviations[:, None])


def wide_spectrum(centered: np.ndarray, deviations: np.ndarray, count: int) -> Spectrum:
    """For fewer rows than columns, with weights for the first `count` components."""
    freedom = len(centered) - 1
    if _unequal(deviations):
        squares, axes = _graded_spectrum(centered.T)
    else:
        squares, row_axes = _symmetric_spectrum(centered @ centered.T)
        if squares[count - 1] > 1e-6 * squares[0]:
            axes = centered.T @ (row_axes[:, :count] / np.sqrt(squares[:count]))
        else:  # Dividing by a vanishing eigenvalue would bend its axis.
            axes = np.linalg.svd(centered.T, full_matrices=False)[0]
    return squares[:freedom] / freedom, axes[:, :count]


def checked_deviations(variances: np.ndarray) -> np.ndarray:
    if not np.isfinite(variances.sum()):
        raise DimredError(
            "The values are too large for their variance to be computed. Choose standard scaling."
        )
    if variances.max() < np.finfo(float).tiny:
        raise DimredError(
            "The rows do not differ by a measurable amount, so there are no components. "
            "Choose other columns or, if the values are tiny, standard scaling."
        )
    return np.sqrt(np.maximum(variances, 0))


def _unequal(deviations: np.ndarray) -> bool:
    return bool(deviations.max() > _UNEQUAL_SCALES * deviations[deviations > 0].min())


def _symmetric_spectrum(matrix: np.ndarray) -> Spectrum:
    eigenvalues, axes = np.linalg.eigh(matrix)
    eigenvalues[eigenvalues < 4 * len(matrix) * _ROUNDING * eigenvalues[-1]] = 0
    return eigenvalues[::-1].copy(), axes[:, ::-1]


def _graded_spectrum(root: np.ndarray) -> Spectrum:
    """Of `root @ root.T`, by Jacobi's method, which is accurate however the lines are scaled."""
    from scipy.linalg.lapack import dgejsv

    # In LAPACK's letters: full pivoting (F), left vectors (U), no right vectors (N).
    singular, axes, _, scales, _, _ = dgejsv(root, joba=2, jobu=0, jobv=3)
    return (singular * (scales[0] / scales[1])) ** 2, axes


def standardized(values: np.ndarray) -> np.ndarray:
    """Each column centred, with a deviation of 1 unless it is constant."""
    centered = values - values[0]
    centered -= centered.mean(axis=0)
    deviations = np.sqrt(np.einsum("ij,ij->j", centered, centered) / (len(values) - 1))
    centered /= np.where(deviations, deviations, 1)
    return centered


def count_for_share(eigenvalues: np.ndarray, share: float) -> int:
    return int(np.searchsorted(np.cumsum(eigenvalues) / eigenvalues.sum(), share - 1e-12)) + 1
