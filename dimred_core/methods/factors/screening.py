"""Before any factor is extracted: whether there are factors, and how many."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace

import numpy as np

from dimred_core.blas import blas_limit
from dimred_core.cache import stage
from dimred_core.data.correlation import ranks
from dimred_core.data.dependence import RowSettings, find_dependence
from dimred_core.data.names import NONE
from dimred_core.data.prepare import Prepared
from dimred_core.data.weighted_rows import WeightedRows
from dimred_core.methods import parallel_analysis as horn
from dimred_core.methods.dependent_chance import count_in_dependent_rows
from dimred_core.methods.factors.adequacy import Adequacy, adequacy_of
from dimred_core.methods.factors.correlations import Correlations, correlations_of
from dimred_core.methods.factors.counting import FactorCount, count_factors
from dimred_core.methods.spectrum import standardized_around
from dimred_core.stored import stored

_FEW_COLUMNS = 400


@stored("screening")
@dataclass(frozen=True, eq=False)
class Screening:
    correlations: Correlations
    adequacy: Adequacy
    parallel: horn.ParallelAnalysis | None  # None for a matrix without a sample size
    counted: FactorCount | None = None  # likewise, and in projects from before it was made

    @property
    def suggested_k(self) -> int | None:
        found = self.counted or self.parallel
        return None if found is None else found.count


def one_thread_if_small(prepared: Prepared) -> AbstractContextManager[None]:
    """Small matrices pass between NumPy's BLAS and SciPy's, whose idle threads slow each other."""
    return blas_limit(1) if len(prepared.columns) <= _FEW_COLUMNS else nullcontext()


@stage
def screen(prepared: Prepared, kind: str = "pearson", seed: int = 0) -> Screening:
    correlations = correlations_of(prepared, kind)
    with one_thread_if_small(prepared):
        return _screen(prepared, correlations, kind, seed)


def _screen(prepared: Prepared, correlations: Correlations, kind: str, seed: int) -> Screening:
    adequacy = adequacy_of(correlations.matrix, correlations.observations)
    if correlations.observations is None:
        return Screening(correlations, adequacy, None)
    # Chance is measured with plain correlations, which vary less than polychoric ones.
    counted = correlations_of(prepared, "pearson") if kind == "polychoric" else correlations
    observed = horn.descending_eigenvalues(counted.matrix)
    size, rows = correlations.observations, None
    if prepared.matrix:
        spectra = horn.normal_spectra(size, len(prepared.columns), seed=seed)
    else:
        rows = WeightedRows(prepared.values, prepared.weights)
        rows = rows.with_values(ranks(rows.values, rows.cases)) if kind == "spearman" else rows
        if prepared.unit or prepared.time:
            found = _in_dependent_rows(prepared, rows, counted.matrix, seed)
            return Screening(correlations, adequacy, *found)
        spectra = horn.shuffled_spectra(rows.values, None, seed, observed, rows.weights)
    parallel = horn.compare_with_chance(observed, spectra)
    count = count_factors(counted.matrix, size, parallel, rows, seed)
    return Screening(correlations, adequacy, parallel, count)


def _in_dependent_rows(
    prepared: Prepared, rows: WeightedRows, matrix: np.ndarray, seed: int
) -> tuple[horn.ParallelAnalysis, FactorCount]:
    dependence = find_dependence(
        prepared, RowSettings(prepared.unit or NONE, prepared.time or NONE)
    )
    filled = standardized_around(rows.values, np.isnan(rows.values), rows.cases)
    found = count_in_dependent_rows(rows.with_values(filled), dependence)
    parallel = found.parallel
    if found.basis != "units":  # The eigenvalues are those of the changes, not of the matrix.
        bars = parallel.threshold[: found.count + 1]
        return parallel, FactorCount(found.count, bars, found.count, found.basis)
    # Chance correlations have variance 1 / (n - 1), and their squares sum to what the eigenvalues'
    # do beyond the diagonal. That tells how many independent rows these are worth.
    columns = len(matrix)
    size = 1 + columns * (columns - 1) / max(np.sum(parallel.chance**2) - columns, 1e-12)
    count = count_factors(matrix, min(size, rows.size), parallel, rows, seed)
    return parallel, replace(count, basis=found.basis)
