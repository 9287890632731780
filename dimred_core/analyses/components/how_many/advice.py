"""The advised count: the dimensions that columns share, beyond what chance would give."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from dimred_core.analyses.components.how_many.criteria import average_partials
from dimred_core.analyses.components.how_many.standardized import Standardized, standardize
from dimred_core.cache import stage
from dimred_core.data.correlation import pearson, ranks
from dimred_core.data.dependence import Dependence
from dimred_core.data.input_kinds import InputKind, kind_of
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.counts_chance import chance_for_counts
from dimred_core.methods.dependent_chance import count_in_dependent_rows
from dimred_core.methods.parallel_analysis import (
    ParallelAnalysis,
    compare_with_chance,
    descending_eigenvalues,
    normal_spectra,
    shuffled_spectra,
)
from dimred_core.methods.pca import decompose, whole_spectrum

_CLIFF = 3.0  # times the step that chance gives between the same two eigenvalues
_LONG_LIST, _ABOVE_FLOOR = 20, 1.5  # components; times their median
_PLAIN_EXCESS = 0.2  # of the variance, beyond what one column holds
_MOST_RANKED = (5_000, 200)  # rows and columns
_OF_COUNTS = (InputKind.COUNTS, InputKind.CROSS_TABLE)
_LONE_COLUMN = 0.9  # a column that lies this far inside some components is one of them by itself

# "given" is for columns that are components already, "partials" for a matrix of unknown sample
# size, "ranks" for none that their ranks contradict, and the last four for dependent rows.
Basis = Literal[
    "ranks", "chance", "cliff", "counts", "given", "partials", "units", "within", "changes", "trend"
]


@dataclass(frozen=True, eq=False)
class Advice:
    suggested_k: int
    basis: Basis
    eigenvalues: np.ndarray  # of the table as prepared
    parallel: ParallelAnalysis | None  # of the columns on an equal footing
    columns: int
    shared_kept: float  # how much of the shared dimensions the first `suggested_k` components span

    @property
    def shares(self) -> np.ndarray:
        return self.eigenvalues / self.eigenvalues.sum()

    @property
    def is_undecided(self) -> bool:
        """Whether no component beats chance, and yet the columns cannot be called unrelated."""
        is_plain = self.shares[0] > 1 / len(self.shares) + _PLAIN_EXCESS
        is_hidden = self.basis == "ranks" or (is_plain and self.basis in ("units", "changes"))
        return bool(is_hidden and not self.suggested_k)

    def held_by(self, k: int) -> float:
        return float(self.shares[:k].sum())


@stage
def advise(prepared: Prepared, dependence: Dependence | None = None) -> Advice:
    full, standard = whole_spectrum(prepared), standardize(prepared)
    basis: Basis
    parallel: ParallelAnalysis | None
    if (kind := kind_of(prepared)) is InputKind.COMPONENTS:
        basis, count, parallel = "given", _above_the_floor(full.eigenvalues), None
    elif kind in _OF_COUNTS and not dependence and (parallel := chance_for_counts(prepared, False)):
        basis, count = "counts", parallel.count
    elif dependence and standard.rows:
        found = count_in_dependent_rows(standard.rows, dependence, standard.sources)
        basis, count, parallel = found.basis, found.count, found.parallel
    elif (parallel := _parallel_analysis(standard, prepared.observations)) is None:
        basis, count = "partials", int(np.argmin(average_partials(standard.model, standard.most)))
    else:
        count = _count_to_cliff(standard, parallel)
        basis = "cliff" if count > parallel.count else "chance"
        if not count and _ranks_share_a_pattern(prepared):
            basis = "ranks"
    count = min(count, full.rank)
    return Advice(
        suggested_k=count,
        basis=basis,
        eigenvalues=full.eigenvalues,
        parallel=parallel,
        columns=len(prepared.columns if prepared.matrix else prepared.preparer.inputs),
        shared_kept=_shared_kept(prepared, standard, count * (kind is InputKind.MEASUREMENTS)),
    )


def suggest_k(prepared: Prepared) -> int:
    """The advised count alone, which may be 0. It does not depend on the scaling."""
    return advise(prepared).suggested_k


def _parallel_analysis(standard: Standardized, observations: int | None) -> ParallelAnalysis | None:
    if rows := standard.rows:
        spectra = shuffled_spectra(rows.values, standard.sources, weights=rows.weights)
    elif observations is not None:
        spectra = normal_spectra(observations, len(standard.model.mean))
    else:
        return None
    return compare_with_chance(standard.model.eigenvalues, spectra)


def _ranks_share_a_pattern(prepared: Prepared) -> bool:
    """Extreme values and filled gaps can hide from components what the known cells' order shows."""
    numbers = len(prepared.preparer.numbers)
    if prepared.matrix or prepared.weights or not 1 < numbers <= _MOST_RANKED[1]:
        return False
    some = sample_rows(len(prepared.rows), _MOST_RANKED[0], 0)
    gaps = prepared.gaps[some, :numbers]
    ranked = ranks(np.where(gaps, np.nan, prepared.values[some, :numbers]))
    observed = descending_eigenvalues(np.nan_to_num(pearson(ranked)[0]))
    return compare_with_chance(observed, shuffled_spectra(ranked)).count > 0


def _above_the_floor(eigenvalues: np.ndarray) -> int:
    """Of a few components, all were kept for a reason. A long list ends in a floor of noise."""
    if len(eigenvalues) < _LONG_LIST:
        return len(eigenvalues)
    return max(1, int(np.count_nonzero(eigenvalues > _ABOVE_FLOOR * np.median(eigenvalues))))


def _count_to_cliff(standard: Standardized, parallel: ParallelAnalysis) -> int:
    """Parallel analysis, extended to a later cliff in the eigenvalues.

    Strong components take up so much variance that weaker ones fall below the chance line, though
    they stand far above what is left.
    """
    if parallel.count == 0:
        return 0
    observed, chance = parallel.observed, parallel.chance
    for count in range(min(standard.model.rank, len(observed) // 2), parallel.count, -1):
        step = chance[count - 1] / max(chance[count], 1e-9)
        if observed[count - 1] > _CLIFF * step * observed[count]:
            inside = np.sum(standard.first(count).weights ** 2, axis=1)
            if np.sum(inside > _LONE_COLUMN) < count - parallel.count:
                return count
    return parallel.count


def _shared_kept(prepared: Prepared, standard: Standardized, count: int) -> float:
    """Below 1 when the scaling lets a few loud columns crowd out the shared dimensions."""
    if count == 0 or not standard.rescaled or standard.rows is None:
        return 1.0
    rows = slice(None, None, max(1, len(prepared.rows) // 20_000))
    kept = np.linalg.qr(decompose(prepared).first(count).place(prepared.values[rows])).Q
    shared = np.linalg.qr(standard.first(count).place(standard.rows.values[rows])).Q
    return float(np.sum((kept.T @ shared) ** 2) / count)
