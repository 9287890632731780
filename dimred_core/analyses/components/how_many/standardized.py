"""Columns on an equal footing, so that neither units nor filled cells decide the count."""

from dataclasses import dataclass

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.methods.contrasts import with_contrasts
from dimred_core.methods.pca import PcaModel, principal_axes, whole_spectrum
from dimred_core.methods.spectrum import standardized_around

_MOST_SEARCHED = 100


@dataclass(frozen=True, eq=False)
class Standardized:
    rows: WeightedRows | None  # standardised; None for a correlation matrix
    sources: np.ndarray | None  # which input each column stands for, where some have several
    model: PcaModel  # with every eigenvalue, but perhaps no weights
    rescaled: bool  # whether the table as prepared gives its columns unequal weight

    def first(self, k: int) -> PcaModel:
        if self.rows is None or k <= self.model.k:
            return self.model.first(k)
        return principal_axes(self.rows.values, k, self.rows.cases)

    @property
    def most(self) -> int:
        """The largest count that a criterion need try."""
        return min(self.model.rank - 1, _MOST_SEARCHED)


@stage
def standardize(prepared: Prepared) -> Standardized:
    full = whole_spectrum(prepared)
    if prepared.matrix is not None:
        return Standardized(None, None, full, rescaled=False)
    rows, numbers = WeightedRows(prepared.values, prepared.weights), len(prepared.preparer.numbers)
    gaps = prepared.gaps[:, :numbers]
    rescaled = not np.allclose(full.deviations[:numbers], 1)
    if not (rescaled or gaps.any() or prepared.preparer.categories):
        return Standardized(rows, None, full, rescaled)
    values = standardized_around(prepared.values[:, :numbers], gaps, rows.cases)
    values, sources = with_contrasts(values, prepared.values, prepared.preparer, rows.cases)
    return Standardized(
        rows.with_values(values), sources, principal_axes(values, cases=rows.cases), rescaled
    )
