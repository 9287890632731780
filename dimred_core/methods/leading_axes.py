"""The first few components of a large table, without the rest, by block Lanczos iteration.

The search runs in single precision. The variances are then measured in double precision, along the
directions that it found.
"""

from dataclasses import dataclass

import numpy as np

from dimred_core import work
from dimred_core.data.steps.column_arrays import moments, over_blocks
from dimred_core.methods.spectrum import projected

FEWEST_LINES = 1_000  # With fewer rows or columns, the whole spectrum costs little more.
_SPARE = 6  # directions that are carried beside the wanted ones
_FEWEST_STEPS, _MOST_STEPS = 5, 24
_SETTLED = 2e-6  # the residual of a direction, as a share of its variance
# A component this near the weakest one that is carried lies in a level stretch of the spectrum.
# Other rows would give it another direction, so there is no true one to converge to.
_LEVEL = 0.9
_WIDEST_RANGE = 1e4  # of the variances that single precision can tell apart


@dataclass(frozen=True, eq=False)
class LeadingAxes:
    mean: np.ndarray
    deviations: np.ndarray
    eigenvalues: np.ndarray
    axes: np.ndarray
    scores: np.ndarray
    settled: int  # how many of them are exact to about five decimals


def leading_axes(values: np.ndarray, k: int, cases: np.ndarray | None) -> LeadingAxes | None:
    """None where the whole spectrum is as quick, or is needed for accuracy."""
    width = k + _SPARE
    if min(values.shape) < max(FEWEST_LINES, 2 * _MOST_STEPS * width):
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        mean, deviations, centered = _centered(values, cases)
    if not 1e-10 < deviations.max() < 1e10:
        return None
    shares = np.ones(len(values)) if cases is None else cases
    shares = shares / (shares.sum() - 1)
    # Only so that the variances, and their squares, stay within single precision.
    scale = (shares / deviations.max() ** 2).astype(np.float32)
    if (found := _search(centered, scale, k, width)) is None:
        return None
    directions = np.linalg.qr(found[0].astype(float)).Q
    scores = projected(values, mean, deviations, directions)
    variances, turn = np.linalg.eigh(scores.T @ (scores * shares[:, None]))
    turn = turn[:, ::-1]
    return LeadingAxes(
        mean, deviations, variances[::-1], directions @ turn, scores @ turn, found[1]
    )


def _centered(values: np.ndarray, cases: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """Means, deviations and a centred copy, a few columns at a time while they are in cache."""

    def center(block: np.ndarray, copy: np.ndarray) -> np.ndarray:
        mean, deviations = moments(block, cases)
        np.subtract(block, mean[:, None], out=copy, casting="unsafe")
        return np.array([mean, deviations])

    centered = np.empty(values.T.shape, np.float32)
    return *np.hstack(over_blocks(center, values.T, centered)), centered.T


def _search(
    centered: np.ndarray, shares: np.ndarray, k: int, width: int
) -> tuple[np.ndarray, int] | None:
    """The directions, and how many have settled. Here each direction is a line."""
    size = (_MOST_STEPS * width, centered.shape[1])
    basis, images = np.empty(size, np.float32), np.empty(size, np.float32)
    block = np.random.default_rng(0).standard_normal((width, len(centered)), np.float32) @ centered
    for step in range(1, _MOST_STEPS + 1):
        work.progress(step / _MOST_STEPS, "Finding the leading components")
        start, stop = (step - 1) * width, step * width
        for _ in range(2):  # Once is not enough where the block has little that is new.
            block -= block @ basis[:start].T @ basis[:start]
            block = np.linalg.qr(block.T).Q.T
        basis[start:stop] = block
        images[start:stop] = block = (block @ centered.T * shares) @ centered
        if step < _FEWEST_STEPS:
            continue
        variances, turn = np.linalg.eigh((basis[:stop] @ images[:stop].T).astype(float))
        variances, turn = variances[::-1], turn[:, : -k - 1 : -1].T.astype(np.float32)
        if not variances[0] < _WIDEST_RANGE * variances[k - 1]:
            return None
        directions, own = turn @ basis[:stop], variances[:k]
        residuals = turn @ images[:stop] - own[:, None] * directions
        residuals -= residuals @ basis[:stop].T @ basis[:stop]  # What lies there is rounding.
        is_settled = np.linalg.norm(residuals, axis=1) < _SETTLED * np.sqrt(own * own[0])
        if np.all(is_settled | (variances[width - 1] > _LEVEL * own)):
            return directions.T, int(np.cumprod(is_settled).sum())
    return None
