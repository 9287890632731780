"""One model in several groups, with more or fewer of its parameters held equal."""

from collections.abc import Sequence

import numpy as np

from dimred_core.analyses.confirmation.estimation import Estimate, maximize
from dimred_core.analyses.confirmation.layout import (
    Kind,
    across_groups,
    is_plain,
    lay_out,
    with_means,
)
from dimred_core.analyses.confirmation.sample import Moments
from dimred_core.analyses.confirmation.starting import refuse_unidentified, starting_values
from dimred_core.analyses.confirmation.syntax import Specification
from dimred_core.errors import DimredError
from dimred_core.methods.factors.fit_statistics import ChiSquare, chi_square

LEVELS = {"metric": Kind.LOADING, "scalar": Kind.INTERCEPT, "strict": Kind.RESIDUAL}
_MOST_UNKNOWNS = 2_500


class Constraints:
    """Parameters are named by their position in the layout, which every level shares."""

    def __init__(
        self, model: Specification, identification: str, samples: dict[str, Moments]
    ) -> None:
        # A marker's loading is equal by decree, so it could never be found to differ.
        single = lay_out(model, "variance" if is_plain(model) else identification)
        refuse_unidentified(single)
        self.layout, self.samples = with_means(single), samples
        if (unknowns := self.layout.unknowns * len(samples)) > _MOST_UNKNOWNS:
            raise DimredError(
                f"Across {len(samples)} groups this model has {unknowns:,} parameters, and the "
                f"limit is {_MOST_UNKNOWNS:,}. Use fewer groups or fewer items."
            )
        rows = [sample.rows for sample in samples.values()]
        covariances = [sample.covariances for sample in samples.values()]
        self.pooled = Moments(sum(rows), np.average(covariances, axis=0, weights=rows))
        self._kind, self._item, self._second = self.layout.cells.T

    def fit(self, level: str, freed: Sequence[int] = (), start: Estimate | None = None) -> Estimate:
        reached = list(LEVELS)[: ["configural", *LEVELS].index(level)]
        equal = np.zeros(len(self._kind), dtype=bool)
        for each in reached:
            equal |= self._equated_at(each, freed)
        released = self._unit_variances() & ("metric" in reached)
        released |= (self._kind == Kind.MEAN) & ("scalar" in reached)
        layout = across_groups(self.layout, len(self.samples), equal, np.flatnonzero(released))
        values = self._first_values() if start is None else start.values
        return maximize(layout, list(self.samples.values()), values)

    def score_tests(
        self, estimate: Estimate, level: str, freed: Sequence[int]
    ) -> dict[int, ChiSquare]:
        """For each parameter that this level holds equal, the test of letting it differ."""
        candidates = np.flatnonzero(self._equated_at(level, freed))
        cells, later = self.layout.cells[candidates], range(1, len(self.samples))
        shared = np.stack([estimate.shared_with_unknowns(at, cells) for at in later], axis=1)
        information = -(shared @ estimate.sampling_covariances) @ shared.transpose(0, 2, 1)
        scores, whole = np.zeros((2, len(cells), len(later)))
        for at, group in enumerate(estimate.groups[1:]):
            along = group.directions(cells)
            scores[:, at] = group.score(along)
            whole[:, at] = np.diag(group.information(along, along))
            information[:, at, at] += whole[:, at]
        return {
            int(parameter): chi_square(score @ np.linalg.solve(own, score), len(later))
            for parameter, score, own, total in zip(
                candidates, scores, information, whole, strict=True
            )
            if np.linalg.eigvalsh(own)[0] > 1e-7 * total.max()  # Else it alone ties the groups.
        }

    def can_free(self, freed: Sequence[int]) -> bool:
        """Partial invariance needs two items of each factor, and half of all, to stay equal."""
        loose = np.isin(self._item, self._item[list(freed)])
        latest = self._item[freed[-1]]
        loading = self._kind == Kind.LOADING
        anchors = np.bincount(self._second[loading & ~loose], minlength=len(self.layout.factors))
        touched = self._second[loading & (self._item == latest)]
        few = len(set(self._item[list(freed)])) <= len(self.layout.items) / 2
        return few and (self._kind[freed[-1]] == Kind.RESIDUAL or anchors[touched].min() >= 2)

    def _equated_at(self, level: str, freed: Sequence[int]) -> np.ndarray:
        chosen = (self._kind == LEVELS[level]) & (self.layout.slots[0] >= 0)
        if level == "scalar":  # An intercept means nothing across groups whose loadings differ.
            sloped = [self._item[at] for at in freed if self._kind[at] == Kind.LOADING]
            chosen &= ~np.isin(self._item, sloped)
        if level == "strict":
            chosen &= self._item == self._second
        chosen[list(freed)] = False
        return chosen

    def _unit_variances(self) -> np.ndarray:
        """Factor variances fixed only to set a scale, which equal loadings then carry over."""
        fixed = self.layout.slots[0] < 0
        marked = self._second[(self._kind == Kind.LOADING) & fixed & (self.layout.fixed != 0)]
        variance = (self._kind == Kind.COVARIANCE) & (self._item == self._second)
        return variance & fixed & ~np.isin(self._item, marked)

    def _first_values(self) -> np.ndarray:
        values = np.tile(starting_values(self.layout, self.pooled), (len(self.samples), 1))
        values[:, self._kind == Kind.INTERCEPT] = [each.means for each in self.samples.values()]
        return values
