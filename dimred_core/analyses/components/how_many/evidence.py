"""Every criterion for the number of components, side by side."""

from dataclasses import dataclass, replace

import numpy as np

from dimred_core import work
from dimred_core.analyses.components.bootstrap import STABLE, span_stability
from dimred_core.analyses.components.how_many import criteria
from dimred_core.analyses.components.how_many.advice import Advice, advise
from dimred_core.analyses.components.how_many.held_out import held_out_errors
from dimred_core.analyses.components.how_many.standardized import standardize
from dimred_core.cache import stage
from dimred_core.data.dependence import Dependence
from dimred_core.data.prepare import Prepared
from dimred_core.methods.spectrum import count_for_share

VARIANCE_MARKS = (0.8, 0.9, 0.95)
_FEWEST_TO_RESAMPLE = 8
_NEGLIGIBLE_ERROR = 0.002


@dataclass(frozen=True)
class Criterion:
    name: str  # parallel, partials, held_out, stability, elbow, kaiser or variance
    count: int
    rough: bool = False  # a rule of thumb, which finds components in pure noise too
    or_more: bool = False  # the search ended at this count
    ceiling: bool = False  # it allows any count up to its own
    share: float | None = None  # the mark, for variance

    def allows(self, count: int) -> bool:
        return count == self.count or (self.ceiling and count < self.count)


@dataclass(frozen=True, eq=False)
class HowMany:
    advice: Advice
    criteria: tuple[Criterion, ...]
    partials: np.ndarray  # Velicer's MAP, from 0 components
    held_out: np.ndarray | None  # relative error, from 0 components; None without rows
    stability: np.ndarray | None  # of the span of the first 1, 2, ... components

    @property
    def suggested_k(self) -> int:
        return self.advice.suggested_k

    @property
    def dissenting(self) -> tuple[Criterion, ...]:
        """The criteria, rules of thumb aside, that give another count."""
        return tuple(c for c in self.criteria if not c.rough and not c.allows(self.suggested_k))


@stage
def how_many(prepared: Prepared, dependence: Dependence | None = None) -> HowMany:
    with work.portion(0, 0.2):
        advice, standard = advise(prepared, dependence), standardize(prepared)
    most = min(standard.most, max(20, advice.suggested_k + 10))
    with work.portion(0.2, 0.3):
        model = standard.first(len(standard.model.eigenvalues))
        partials = criteria.average_partials(model, most)
    held_out = stability = None
    if standard.rows and standard.rows.observations >= _FEWEST_TO_RESAMPLE and most:
        with work.portion(0.3, 0.5):
            held_out = held_out_errors(standard.rows, most)
        with work.portion(0.5, 1):
            # Past half of them, components have too little room to move for stability to count.
            half = max(1, min(most, standard.model.rank // 2))
            stability = span_stability(standard.rows, model.first(half))

    def searched(name: str, count: int) -> Criterion:
        return Criterion(name, int(count), or_more=bool(count == most < standard.most))

    found = [Criterion("parallel", advice.parallel.count)] if advice.parallel else []
    found.append(searched("partials", int(np.argmin(partials))))
    if held_out is not None and stability is not None:
        stable = int(np.max(np.flatnonzero(stability >= STABLE) + 1, initial=0))
        found += [
            searched("held_out", int(np.argmax(held_out <= held_out.min() + _NEGLIGIBLE_ERROR))),
            # Given enough rows, any uneven noise stays put too, so this can only set a limit.
            Criterion("stability", stable, ceiling=True),
        ]
    if advice.basis == "given":
        found = []
    elif dependence or advice.basis == "counts":  # The others take rows as independent and alike.
        found = [
            Criterion("parallel", advice.suggested_k),
            *(replace(x, rough=True) for x in found[1:]),
        ]
    found += _rules_of_thumb(advice.eigenvalues, standard.model.eigenvalues)
    return HowMany(advice, tuple(found), partials, held_out, stability)


def _rules_of_thumb(eigenvalues: np.ndarray, standardized: np.ndarray) -> list[Criterion]:
    return [
        Criterion("elbow", criteria.elbow(eigenvalues), rough=True),
        Criterion("kaiser", criteria.kaiser(standardized), rough=True),
        *(
            Criterion("variance", count_for_share(eigenvalues, mark), True, share=mark)
            for mark in VARIANCE_MARKS
        ),
    ]
