"""One model in several groups, with more or fewer of its parameters held equal.

Ordinal items follow Wu and Estabrook (2016). Thresholds are equated first, which frees each item's
intercept and variance in the later groups. The levels then go on as for continuous items.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dimred_core.analyses.confirmation.estimation import Estimate, maximize
from dimred_core.analyses.confirmation.layout import Kind, Layout, across_groups, is_plain
from dimred_core.analyses.confirmation.moments import Moments
from dimred_core.analyses.confirmation.starting import (
    MOST_UNKNOWNS,
    first_fit,
    for_sample,
    identified_layout,
)
from dimred_core.analyses.confirmation.syntax import Specification
from dimred_core.errors import DimredError
from dimred_core.methods.factors.fit_statistics import ChiSquare, chi_square

LEVELS = ("thresholds", "metric", "scalar", "strict")
_LEAST_RESIDUAL = 0.05  # It only sets an ordinal item's unit, so any positive value would do.


class Constraints:
    """Parameters are named by their position in the layout, which every level shares.

    An item's thresholds are equated or freed together, and go by the position of the first.
    """

    def __init__(
        self, model: Specification, identification: str, samples: dict[str, Moments]
    ) -> None:
        # A marker's loading is equal by decree, so it could never be found to differ.
        self.identification = "variance" if is_plain(model) else identification
        self.samples, first = samples, next(iter(samples.values()))
        self.layout = for_sample(identified_layout(model, self.identification), first, True)
        if (unknowns := self.layout.unknowns * len(samples)) > MOST_UNKNOWNS:
            raise DimredError(
                f"Across {len(samples)} groups this model has {unknowns:,} parameters, and the "
                f"limit is {MOST_UNKNOWNS:,}. Use fewer groups or fewer items."
            )
        rows = [sample.rows for sample in samples.values()]
        covariances = [sample.covariances for sample in samples.values()]
        self.pooled = Moments(sum(rows), np.average(covariances, axis=0, weights=rows))
        self._kind, self._item, self._second = self.layout.cells.T
        self._of_items = ~np.isin(self._kind, (Kind.HIGHER_LOADING, Kind.COVARIANCE, Kind.MEAN))
        self.is_ordinal = self.layout.parameterization is not None
        # One threshold cannot fix both an item's origin and its unit, so its unit waits for scalar.
        steps = np.bincount(self._item[self._kind == Kind.THRESHOLD], minlength=len(model.items))
        self._binary = self._about(np.flatnonzero(steps == 1))
        self.levels = LEVELS[not self.is_ordinal :]

    def configural(self) -> Estimate:
        return first_fit(self._layout_at((), ()), list(self.samples.values()), self.pooled)

    def fit(self, level: str, freed: Sequence[int], start: Estimate) -> Estimate:
        layout = self._layout_at(self.levels[: self.levels.index(level) + 1], freed)
        values, variances = start.values, layout.item_variances
        fixed = start.layout.fixed.copy()
        if self.is_ordinal and level == "strict":
            layout = replace(layout, parameterization="theta")
            if start.layout.parameterization == "delta":
                residuals = [np.diag(group.implied.residuals) for group in start.groups]
                values[:, variances] = np.maximum(residuals, _LEAST_RESIDUAL)[
                    :, self._item[variances]
                ]
                fixed[variances] = values[0, variances]
        return maximize(replace(layout, fixed=fixed), list(self.samples.values()), values)

    def _layout_at(self, reached: Sequence[str], freed: Sequence[int]) -> Layout:
        kind, equal = self._kind, np.zeros(len(self._kind), dtype=bool)
        for level in reached:
            equal |= self._equated_at(level, freed)
        is_scalar = "scalar" in reached
        if is_scalar:
            equal |= self._binary & self._loadings_to_equate(freed)
        scaled = np.isin(self._item, self._second[equal & (kind <= Kind.HIGHER_LOADING)])
        released = self._unit_variances() & scaled
        # A second-order factor's mean could not be told from those of the factors under it.
        has_items = np.isin(self._item, self._second[kind == Kind.LOADING])
        released |= (kind == Kind.MEAN) & has_items & is_scalar
        if self.is_ordinal and reached:
            units = self.layout.item_variances & (~self._binary | is_scalar)
            anchored = ~self._about(self._freed_items(freed, Kind.THRESHOLD))
            released |= (units | (kind == Kind.INTERCEPT)) & anchored & ~equal
        return across_groups(self.layout, len(self.samples), equal, np.flatnonzero(released))

    def score_tests(
        self, estimate: Estimate, level: str, freed: Sequence[int]
    ) -> dict[int, ChiSquare]:
        """For each parameter that this level holds equal, the test of letting it differ."""
        candidates = np.flatnonzero(self._equated_at(level, freed))
        cells, later = self.layout.cells[candidates], estimate.groups[1:]
        shared = np.stack(
            [estimate.shared_with_unknowns(at + 1, cells) for at in range(len(later))]
        )
        explained = shared @ estimate.inverse_information
        scores = np.array([group.score(cells) for group in later])
        wholes = np.array([group.information(cells, cells) for group in later])
        units = self._item[candidates] if level == "thresholds" else candidates
        tests = {}
        for unit in np.unique(units):
            own = np.flatnonzero(units == unit)
            whole = np.einsum("gh,gij->gihj", np.eye(len(later)), wholes[:, own][:, :, own])
            whole = whole.reshape(size := len(later) * len(own), size)
            taken = explained[:, own].reshape(size, -1) @ shared[:, own].reshape(size, -1).T
            values, vectors = np.linalg.eigh(whole - taken)
            # Along the other directions, these parameters alone tie the groups.
            if (testable := values > 1e-7 * whole.max()).sum() >= len(later):
                parts = (scores[:, own].ravel() @ vectors[:, testable]) ** 2 / values[testable]
                tests[int(candidates[own[0]])] = chi_square(parts.sum(), len(parts))
        return tests

    def can_free(self, freed: Sequence[int]) -> bool:
        """Partial invariance needs two items of each factor, and half of all, to stay equal."""
        latest, items = freed[-1], {self._item[at] for at in freed if self._of_items[at]}
        if len(items) > len(self.layout.items) / 2:
            return False
        if self._kind[latest] == Kind.RESIDUAL:
            return True
        loading, loose = self._kind == Kind.LOADING, self._about(list(items))
        if self._kind[latest] == Kind.HIGHER_LOADING:
            loading, loose = self._kind == Kind.HIGHER_LOADING, np.isin(range(len(loose)), freed)
        anchors = np.bincount(self._second[loading & ~loose], minlength=len(self.layout.factors))
        return bool(anchors[self._second[loading & (self._item == self._item[latest])]].min() >= 2)

    def _equated_at(self, level: str, freed: Sequence[int]) -> np.ndarray:
        if level == "metric":
            return self._loadings_to_equate(freed) & ~self._binary
        loose = self._freed_items(freed, Kind.THRESHOLD)
        if level == "thresholds":
            chosen = self._kind == Kind.THRESHOLD
        elif level == "scalar":  # An intercept means nothing across groups whose loadings differ.
            chosen = self._kind == Kind.INTERCEPT
            loose += self._freed_items(freed, Kind.LOADING)
        else:
            chosen = self.layout.item_variances & ((self.layout.slots[0] >= 0) | self.is_ordinal)
        return self._still_open(chosen & ~self._about(loose), freed)

    def _loadings_to_equate(self, freed: Sequence[int]) -> np.ndarray:
        chosen = (self._kind <= Kind.HIGHER_LOADING) & (self.layout.slots[0] >= 0)
        loose = self._about(self._freed_items(freed, Kind.THRESHOLD))
        return self._still_open(chosen & ~loose, freed)

    def _still_open(self, chosen: np.ndarray, freed: Sequence[int]) -> np.ndarray:
        """What the model labels is equal at every level, and what was freed at none."""
        chosen[list(freed)] = False
        return chosen & ~self.layout.stated

    def _freed_items(self, freed: Sequence[int], kind: Kind) -> list[int]:
        return [self._item[at] for at in freed if self._kind[at] == kind]

    def _about(self, items: Sequence[int] | np.ndarray) -> np.ndarray:
        return self._of_items & np.isin(self._item, items)

    def _unit_variances(self) -> np.ndarray:
        """Factor variances fixed only to set a scale, which equal loadings then carry over."""
        variance = (self._kind == Kind.COVARIANCE) & (self._item == self._second)
        return variance & (self.layout.fixed != 0) & ~self.layout.stated
