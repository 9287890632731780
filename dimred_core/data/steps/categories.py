"""Categorical inputs, weighted as in factor analysis of mixed data (FAMD)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.errors import DimredError
from dimred_core.stored import stored

MOST_LEVELS = 100


@stored("categories")
@dataclass(frozen=True, eq=False)
class Categories:
    column: str
    levels: tuple[str, ...]
    shares: np.ndarray  # of the training rows
    weights: np.ndarray

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.column}={level}" for level in self.levels)

    def encode(self, codes: np.ndarray) -> np.ndarray:
        """A column for each level. A code of -1 (missing or unseen) stands at the average."""
        columns = (codes == np.arange(len(self.levels))[:, None]) - self.shares[:, None]
        return columns * self.weights[:, None] * (codes >= 0)

    def undo(self, columns: np.ndarray) -> None:
        columns /= self.weights[:, None]
        columns += self.shares[:, None]


def level_codes(cells: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's position among the sorted levels (-1 if missing), and the levels as text."""
    codes, levels = pd.factorize(cells, sort=True)
    return codes, tuple(x if isinstance(x, str) else f"{x:.15g}" for x in levels)


def fit_categories(
    column: str, positions: np.ndarray, levels: tuple[str, ...], cases: np.ndarray | None = None
) -> tuple[Categories, np.ndarray]:
    """Fit to the levels that occur in `positions` (in `levels`, or NaN), and encode it."""
    codes = np.nan_to_num(positions, nan=-1).astype(int)
    cases = np.ones(len(codes)) if cases is None else cases
    counts = np.bincount(codes[codes >= 0], cases[codes >= 0], len(levels))
    seen = np.flatnonzero(counts)
    if len(seen) > MOST_LEVELS:
        raise DimredError(
            f"{column} has {len(seen):,} different values, such as {levels[seen[-1]]!r}. A "
            f"categorical input may have {MOST_LEVELS}. Leave it out, or keep it as a label."
        )
    shares = counts[seen] / counts.sum()
    # Variances divide by n - 1 here and by n in FAMD: this factor gives its eigenvalues exactly.
    weights = np.sqrt((cases.sum() - 1) / cases.sum() / shares)
    categories = Categories(column, tuple(levels[at] for at in seen), shares, weights)
    return categories, categories.encode(np.where(codes < 0, -1, np.searchsorted(seen, codes)))
