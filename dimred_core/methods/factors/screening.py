"""Before any factor is extracted: whether there are factors, how many, and among which columns."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from dimred_core.cache import stage
from dimred_core.data.correlation import ranks
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.column_arrays import column_array, extremes
from dimred_core.methods import parallel_analysis as horn
from dimred_core.methods.factors.adequacy import Adequacy, adequacy_of
from dimred_core.methods.factors.correlations import Correlations, correlations_of
from dimred_core.methods.factors.counting import FactorCount, count_factors
from dimred_core.methods.factors.polychoric import MOST_CATEGORIES
from dimred_core.stored import stored

_ROWS_ENOUGH_FOR_RANGES = 20_000
_MOSTLY_IN_SCALES = 0.85  # of the ratings, at which the few with names of their own stand out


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


@dataclass(frozen=True)
class Questionnaire:
    """Most columns are answers on one rating scale, and a few, such as age, are not."""

    items: tuple[str, ...]
    others: tuple[str, ...]
    low: int
    high: int


@stage
def screen(prepared: Prepared, kind: str = "pearson", seed: int = 0) -> Screening:
    correlations = correlations_of(prepared, kind)
    adequacy = adequacy_of(correlations.matrix, correlations.observations)
    if correlations.observations is None:
        return Screening(correlations, adequacy, None)
    # Chance is measured with plain correlations, which vary less than polychoric ones.
    counted = correlations_of(prepared, "pearson") if kind == "polychoric" else correlations
    observed = horn.descending_eigenvalues(counted.matrix)
    values = None
    if prepared.matrix:
        spectra = horn.normal_spectra(correlations.observations, len(prepared.columns), seed=seed)
    else:
        values = ranks(prepared.values) if kind == "spearman" else prepared.values
        spectra = horn.shuffled_spectra(values, seed=seed, observed=observed)
    parallel, rows = horn.compare_with_chance(observed, spectra), correlations.observations
    count = count_factors(counted.matrix, rows, parallel, values, seed)
    return Screening(correlations, adequacy, parallel, count)


@stage
def find_questionnaire(prepared: Prepared) -> Questionnaire | None:
    if prepared.matrix:
        return None
    names = [column.name for column in prepared.preparer.numbers]
    columns = column_array(prepared.frame.head(_ROWS_ENOUGH_FOR_RANGES), names)
    spans = {
        name: (int(low), int(high))
        for name, column, low, high in zip(names, columns, *extremes(columns), strict=True)
        if 1 < high - low < MOST_CATEGORIES and not np.any(column > np.floor(column))
    }
    if not spans:
        return None
    (low, high), _ = Counter(spans.values()).most_common(1)[0]
    stems = {name_stem(name) for name, span in spans.items() if span == (low, high)}
    # An item that nobody answered at one extreme is known by its name.
    items = tuple(
        name
        for name, span in spans.items()
        if low <= span[0] and span[1] <= high and name_stem(name) in stems
    )
    # Among trust1, trust2 and their like, a lone "education" of 1 to 5 is probably not an item.
    sizes = Counter(map(name_stem, items))
    in_scales = tuple(name for name in items if sizes[name_stem(name)] > 1)
    items = in_scales if len(in_scales) >= _MOSTLY_IN_SCALES * len(items) else items
    others = tuple(name for name in prepared.columns if name not in items)
    return Questionnaire(items, others, low, high) if 0 < 2 * len(others) <= len(items) else None


def name_stem(name: str) -> str:
    """What the items of one scale share: "trust" of trust2, "Q4" of Q4_2."""
    numbered = re.fullmatch(r"(.*?)[_ .]*\d+[_ ]?[rR]?", name)
    return numbered[1] if numbered else re.split(r"[_ .]", name)[0]
