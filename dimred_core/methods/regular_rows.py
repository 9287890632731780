"""Which rows are regular, and how far every row lies from their components.

Like Hubert's ROBPCA this starts from the rows that are least outlying along random directions.
Rows are then let back in while they fit, so a table with no outliers keeps them all.
"""

import numpy as np

from dimred_core import work
from dimred_core.methods.large_tables import in_blocks
from dimred_core.methods.pca import PcaModel, principal_axes

_DIRECTIONS = 250
_READMISSIONS, _READMISSION_RISK = 3, 0.01
_RESCALINGS, _SQUASHED = 3, 0.8


def outlier_distances(axes: PcaModel, values: np.ndarray) -> np.ndarray:
    """For each row, its distance along the components in deviations, and its distance off them."""
    spread = np.sqrt(axes.eigenvalues[: axes.weights.shape[1]])

    def measure(block: np.ndarray) -> np.ndarray:
        scores = axes.place(block)
        off = np.linalg.norm(block - axes.reconstruct(scores), axis=1)
        rounding = 1e-7 * (spread[0] + np.linalg.norm(scores, axis=1))
        return np.column_stack([np.linalg.norm(scores / spread, axis=1), off * (off > rounding)])

    return in_blocks(measure, values, values.shape[1])


def _outlyingness(values: np.ndarray, seed: int) -> np.ndarray:
    """Stahel and Donoho's measure: the most robust deviations out, along lines between rows."""
    first, second = np.random.default_rng(seed).integers(len(values), size=(2, _DIRECTIONS))
    projected = (values[first] - values[second]) @ (values - values[0]).T
    gaps = np.abs(projected - np.median(projected, axis=1, keepdims=True))
    spread = np.median(gaps, axis=1)
    spread = np.where(spread > 0, spread, gaps.mean(axis=1))
    return np.max(gaps[spread > 0] / spread[spread > 0, None], axis=0, initial=0)


def _cutoffs(axes: PcaModel, core: np.ndarray, risk: float) -> np.ndarray:
    """The distances that a fresh row like those in `core` exceeds with probability `risk`."""
    from scipy.special import chdtri, fdtri, stdtrit

    count, k = len(core), axes.weights.shape[1]
    along = np.sqrt(k * (count**2 - 1) / (count * (count - k)) * fdtri(k, count - k, 1 - risk))
    rest = axes.eigenvalues[k:] / axes.eigenvalues[0]
    if not rest.any():
        return np.array([along, 0.0])
    # A fit lies closer to its own rows than to fresh ones, by each row's leverage.
    score, off = outlier_distances(axes, core).T
    off = off / np.maximum(1 - 1 / count - score**2 / (count - 1), 0.2)
    # The larger of two tails: Wilson and Hilferty's from the distances themselves, which allows
    # for rows that are not normal, and Pearson's from the spectrum, which is right far out.
    roots = off ** (2 / 3)
    observed = (roots.mean() + roots.std(ddof=1) * stdtrit(count - 1, 1 - risk)) ** 1.5
    first, second, third = (np.sum(rest**power) for power in (1, 2, 3))
    freedom = second**3 / third**2
    ratio = 1 + third / second * (chdtri(freedom, risk) - freedom) / first
    return np.array([along, max(observed, np.sqrt(ratio * np.mean(off**2)))])


def _fit_core(core: np.ndarray, k: int, risk: float) -> tuple[PcaModel, np.ndarray]:
    axes = principal_axes(core, k)
    axes = axes.first(min(k, axes.rank))
    return axes, _cutoffs(axes, core, risk)


def _regular_rows(values: np.ndarray, k: int, share: float, risk: float, seed: int) -> np.ndarray:
    # Without its rare answer a yes-or-no column is constant, so those rows would never get back in.
    two_valued = ((values == values.min(axis=0)) | (values == values.max(axis=0))).all(axis=0)
    if two_valued.all():
        return np.ones(len(values), bool)
    values = values[:, ~two_valued]
    outlying = _outlyingness(values, seed)
    size = min(len(values), max(k + 3, int(len(values) * (1 - share))))
    start = outlying <= np.sort(outlying)[size - 1]
    if not np.ptp(values[start], axis=0).any():  # one row, repeated, has no components
        start[:] = True
    core = start
    for step, step_risk in enumerate([_READMISSION_RISK] * _READMISSIONS + [risk]):
        work.progress(step / (_READMISSIONS + 1), "Finding the regular rows")
        axes, cutoffs = _fit_core(values[core], k, step_risk)
        core = (outlier_distances(axes, values) <= cutoffs).all(axis=1)
        if core.sum() < size or not np.ptp(values[core], axis=0).any():
            core |= start
    return core


def regular_axes(
    values: np.ndarray, k: int, share: float, risk: float, seed: int, standardized: bool
) -> tuple[PcaModel, np.ndarray, np.ndarray]:
    """The components of the regular rows of `values / units`, the two cut-offs, and `units`.

    An outlier inflates the deviation that its column was standardised by, which would silence
    that column. If the values were `standardized`, `units` undoes that.
    """
    units = np.ones(values.shape[1])
    # A column that is mostly one value has no spread but for its rare ones.
    rescalable = standardized & (np.ptp(np.quantile(values, [0.25, 0.75], axis=0), axis=0) > 0)
    core = _regular_rows(values, k, share, risk, seed)
    for _ in range(_RESCALINGS):
        spread = values[core].std(axis=0, ddof=1)
        squashed = rescalable & (spread > 0) & (spread < _SQUASHED * units)
        if not squashed.any():
            break
        units = np.where(rescalable & (spread > 0), spread, units)
        core = _regular_rows(values / units, k, share, risk, seed)
    return *_fit_core(values[core] / units, k, risk), units
