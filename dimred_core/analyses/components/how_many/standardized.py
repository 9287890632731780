"""Columns on an equal footing, so that neither units nor filled cells decide the count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.methods.pca import PcaModel, decompose, principal_axes
from dimred_core.methods.spectrum import standardized

_MOST_SEARCHED = 100


@dataclass(frozen=True, eq=False)
class Standardized:
    values: np.ndarray | None  # standardised; None for a correlation matrix
    rows: int | None
    sources: np.ndarray | None  # which input each column stands for, where some have several
    model: PcaModel
    rescaled: bool  # whether the table as prepared gives its columns unequal weight

    @property
    def most(self) -> int:
        """The largest count that a criterion need try."""
        return min(self.model.rank - 1, _MOST_SEARCHED)


@stage
def standardize(prepared: Prepared) -> Standardized:
    full = decompose(prepared)
    if prepared.matrix is not None:
        return Standardized(None, prepared.observations, None, full, rescaled=False)
    rows, numbers = len(prepared.rows), len(prepared.preparer.numbers)
    gaps = prepared.gaps[:, :numbers]
    rescaled = not np.allclose(full.deviations[:numbers], 1)
    if not (rescaled or gaps.any() or prepared.preparer.categories):
        return Standardized(prepared.values, rows, None, full, rescaled)
    values, sources = _unfilled(prepared.values[:, :numbers], gaps), None
    if prepared.preparer.categories:
        owners = pd.factorize(np.array(prepared.preparer.sources))[0]
        blocks = [_contrasts(prepared.values[:, owners == x]) for x in np.unique(owners[numbers:])]
        widths = [1] * numbers + [block.shape[1] for block in blocks]
        values, sources = np.hstack([values, *blocks]), np.repeat(np.arange(len(widths)), widths)
    return Standardized(values, rows, sources, principal_axes(values), rescaled)


def _unfilled(values: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Standardised, with filled cells at the mean. Any other filling can itself be a component."""
    if gaps.any():
        values = np.where(gaps, values.mean(axis=0, where=~gaps), values)
    return standardized(values)


def _contrasts(levels: np.ndarray) -> np.ndarray:
    """A category's columns exclude each other, which is no finding. These are uncorrelated."""
    model = principal_axes(levels)
    return standardized(model.first(model.rank).place(levels))
