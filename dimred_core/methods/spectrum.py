"""Exact eigenvalues and axes of a table, by the cheapest route that loses no accuracy."""

import numpy as np

from dimred_core.data.steps.column_arrays import centered_blocks, moments
from dimred_core.errors import DimredError

Spectrum = tuple[np.ndarray, np.ndarray]
"""Descending eigenvalues, and a column of weights for each."""

_UNEQUAL_SCALES = 1e4  # beyond this ratio of deviations, an eigensolver blurs the small components
_ROUNDING = float(np.finfo(float).eps)


def projected(
    values: np.ndarray, mean: np.ndarray, deviations: np.ndarray, axes: np.ndarray
) -> np.ndarray:
    """The centred rows along some axes."""
    if not len(values) or np.all(np.abs(mean) <= deviations):  # There is no offset to lose digits.
        return (axes.T @ values.T).T - mean @ axes  # The columns lie in line, so this is quicker.
    return np.concatenate([block @ axes for block in centered_blocks(values, mean)])


def mean_and_covariance(
    values: np.ndarray, cases: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """One pass, centred before any product is taken, so that an offset costs no digits.

    Here and elsewhere, `cases` says how many times each row counts.
    """
    rows, columns = values.shape
    spread = values[:: max(1, rows // 100)]
    # The median of a spread of rows is near the mean, and is exact for a constant column.
    origin = np.median(spread, axis=0).astype(float)
    sums, products, done = np.zeros(columns), np.zeros((columns, columns)), 0
    size = rows if cases is None else cases.sum()
    with np.errstate(over="ignore", invalid="ignore"):
        # Standardised columns have no offset, and are spared the copy.
        is_centered = cases is None and values.dtype == float and _is_near_zero(origin, spread)
        origin *= not is_centered
        for block in [values] if is_centered else centered_blocks(values, origin):
            roots = np.ones(len(block))
            if cases is not None:
                roots = np.sqrt(cases[done : (done := done + len(block))])
                block *= roots[:, None]
            sums += roots @ block
            products += block.T @ block
        return origin + sums / size, (products - np.outer(sums, sums / size)) / (size - 1)


def _is_near_zero(origin: np.ndarray, rows: np.ndarray) -> bool:
    return bool(np.all(np.abs(origin) < np.ptp(rows, axis=0)))


def centered_rows(
    values: np.ndarray, cases: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and rows whose products over one less than their number are the covariances."""
    centered = np.subtract(values, values[0], dtype=float)
    shift = _mean(centered, cases)
    centered -= shift
    if cases is not None:
        centered *= np.sqrt(cases * (len(values) - 1) / (cases.sum() - 1))[:, None]
    return values[0] + shift, centered


def _mean(values: np.ndarray, cases: np.ndarray | None) -> np.ndarray:
    return values.mean(axis=0) if cases is None else cases @ values / cases.sum()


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
    elif count == 0:
        squares, axes = _descending(np.linalg.eigvalsh(centered @ centered.T)), centered.T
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
    return _descending(eigenvalues), axes[:, ::-1]


def _descending(eigenvalues: np.ndarray) -> np.ndarray:
    eigenvalues[eigenvalues < 4 * len(eigenvalues) * _ROUNDING * eigenvalues[-1]] = 0
    return eigenvalues[::-1].copy()


def _graded_spectrum(root: np.ndarray) -> Spectrum:
    """Of `root @ root.T`, by Jacobi's method, which is accurate however the lines are scaled."""
    from scipy.linalg.lapack import dgejsv

    # In LAPACK's letters: full pivoting (F), left vectors (U), no right vectors (N).
    singular, axes, _, scales, _, _ = dgejsv(root, joba=2, jobu=0, jobv=3)
    return (singular * (scales[0] / scales[1])) ** 2, axes


def standardized(values: np.ndarray, cases: np.ndarray | None = None) -> np.ndarray:
    """Each column centred, with a deviation of 1 unless it is constant."""
    centered = values - values[0]
    centered -= _mean(centered, cases)
    if cases is None:
        deviations = np.sqrt(np.einsum("ij,ij->j", centered, centered) / (len(values) - 1))
    else:
        deviations = np.sqrt(cases @ centered**2 / max(cases.sum() - 1, cases.sum() / 2))
    centered /= np.where(deviations, deviations, 1)
    return centered


def standardized_around(
    values: np.ndarray, gaps: np.ndarray, cases: np.ndarray | None
) -> np.ndarray:
    """With the gaps at the mean. Any other filling can itself be a component."""
    if gaps.any():
        values = np.where(gaps, moments(np.where(gaps, np.nan, values).T, cases)[0], values)
    return standardized(values, cases)


def count_for_share(eigenvalues: np.ndarray, share: float) -> int:
    return int(np.searchsorted(np.cumsum(eigenvalues) / eigenvalues.sum(), share - 1e-12)) + 1
