"""Categorical inputs as contrasts, for tests of whether columns correlate."""

from itertools import pairwise

import numpy as np

from dimred_core.data.preparer import Preparer
from dimred_core.methods.pca import principal_axes
from dimred_core.methods.spectrum import standardized


def with_contrasts(
    numbers: np.ndarray, prepared: np.ndarray, preparer: Preparer, cases: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray | None]:
    """Standardised `numbers`, beside the contrasts of each category in the `prepared` rows.

    If there are categories, it also numbers the input that each column stands for.
    """
    if not preparer.categories:
        return numbers, None
    ends = np.cumsum([numbers.shape[1], *(len(one.levels) for one in preparer.categories)])
    blocks = [_contrasts(prepared[:, start:end], cases) for start, end in pairwise(ends)]
    widths = [1] * numbers.shape[1] + [block.shape[1] for block in blocks]
    return np.hstack([numbers, *blocks]), np.repeat(np.arange(len(widths)), widths)


def _contrasts(levels: np.ndarray, cases: np.ndarray | None) -> np.ndarray:
    """A category's columns exclude each other, which is no finding. These are uncorrelated."""
    model = principal_axes(levels, cases=cases)
    # Rounding can raise the rank, and the extra contrast would be a copy of another.
    return standardized(model.first(min(model.rank, levels.shape[1] - 1)).place(levels), cases)
