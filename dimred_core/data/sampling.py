"""Rows and shuffles drawn by chance, the same for the same seed."""

from collections.abc import Sequence

import numpy as np


def sample_rows(count: int, most: int, seed: int) -> np.ndarray:
    """Ascending positions: all of `count` rows, or a random `most` of them."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))


def shuffled_columns(
    values: np.ndarray, sources: Sequence[str], rng: np.random.Generator
) -> np.ndarray:
    """A copy with no pattern left. Columns from one source, a category's levels, move together."""
    owners = np.unique(sources, return_inverse=True)[1]
    orders = rng.permuted(np.tile(np.arange(len(values)), (owners.max() + 1, 1)), axis=1)
    return np.take_along_axis(values, orders[owners].T, axis=0)
