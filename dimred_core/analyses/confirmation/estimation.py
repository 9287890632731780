"""Maximum likelihood by Fisher scoring, whose steps do not depend on any column's unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.layout import Layout
from dimred_core.analyses.confirmation.likelihood import Likelihood
from dimred_core.analyses.confirmation.sample import Moments
from dimred_core.errors import DimredError
from dimred_core.work import progress

_MOST_STEPS = 500
_FLAT = 1e-9  # an eigenvalue of the scaled information along which the data decides nothing


@dataclass(frozen=True, eq=False)
class Estimate:
    layout: Layout
    unknowns: np.ndarray
    groups: tuple[Likelihood, ...]

    @property
    def values(self) -> np.ndarray:
        return self.layout.values(self.unknowns)

    @property
    def rows(self) -> int:
        return sum(group.sample.rows for group in self.groups)

    @property
    def chisq(self) -> float:
        return sum(group.sample.rows * group.discrepancy for group in self.groups)

    @cached_property
    def derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """The score and the expected information of the unknowns."""
        count = self.layout.unknowns
        score, information = np.zeros(count), np.zeros(count * count)
        for group, slots in zip(self.groups, self.layout.slots, strict=True):
            along, slots = group.directions(self.layout.cells[slots >= 0]), slots[slots >= 0]
            np.add.at(score, slots, group.score(along))
            pairs = np.add.outer(slots * count, slots).ravel()
            np.add.at(information, pairs, group.information(along, along).ravel())
        return score, information.reshape(count, count)

    @cached_property
    def scaled_information(self) -> tuple[np.ndarray, np.ndarray]:
        """The information with 1 on its diagonal, and the units that were taken out."""
        information = self.derivatives[1]
        units = np.sqrt(np.abs(np.diag(information))) + 1e-150
        return information / np.outer(units, units), units

    @cached_property
    def sampling_covariances(self) -> np.ndarray:
        scaled, units = self.scaled_information
        return np.linalg.inv(scaled) / np.outer(units, units)

    @property
    def errors(self) -> np.ndarray:
        """The standard error of each of `values`: 0 where fixed."""
        return np.append(np.sqrt(np.diag(self.sampling_covariances)), 0.0)[self.layout.slots]

    def undecided(self) -> np.ndarray:
        """The parameters that can change together without changing the fit."""
        eigenvalues, vectors = np.linalg.eigh(self.scaled_information[0])
        loose = np.linalg.norm(vectors[:, eigenvalues < _FLAT], axis=1) > 0.05
        return np.append(loose, False)[self.layout.slots].any(axis=0)

    def shared_with_unknowns(self, group: int, cells: np.ndarray) -> np.ndarray:
        """The information between one group's parameters and the unknowns."""
        likelihood, slots = self.groups[group], self.layout.slots[group]
        free = likelihood.directions(self.layout.cells[slots >= 0])
        shared = np.zeros((self.layout.unknowns, len(cells)))
        between = likelihood.information(free, likelihood.directions(cells))
        np.add.at(shared, slots[slots >= 0], between)
        return shared.T


def estimate_at(layout: Layout, unknowns: np.ndarray, samples: Sequence[Moments]) -> Estimate:
    pairs = zip(layout.values(unknowns), samples, strict=True)
    return Estimate(layout, unknowns, tuple(Likelihood(layout, *pair) for pair in pairs))


def maximize(layout: Layout, samples: Sequence[Moments], start: np.ndarray) -> Estimate:
    """Fit from a value for every parameter in every group. Shared slots start at their mean."""
    free = layout.slots >= 0
    slots = layout.slots[free]
    try:
        now = estimate_at(layout, np.bincount(slots, start[free]) / np.bincount(slots), samples)
    except np.linalg.LinAlgError:
        raise DimredError(
            "The values that the model fixes or equates imply impossible covariances. "
            "Check the numbers and labels before each *."
        ) from None
    for _ in range(_MOST_STEPS):
        progress(0, "Fitting the model")
        score, (scaled, units) = now.derivatives[0], now.scaled_information
        step = np.linalg.solve(scaled + 1e-10 * np.eye(len(units)), score / units) / units
        gain = float(score @ step)  # the fall in chi-square that a full step promises
        if gain < 1e-11 * now.rows:
            break
        if (better := _step_down(now, step, gain, samples)) is None:
            break
        now = better
    if not gain < 1e-8 * now.rows or now.undecided().any():
        raise DimredError(_failure(now))
    return now


def _step_down(
    now: Estimate, step: np.ndarray, gain: float, samples: Sequence[Moments]
) -> Estimate | None:
    for length in 0.5 ** np.arange(30):
        try:
            tried = estimate_at(now.layout, now.unknowns + length * step, samples)
        except np.linalg.LinAlgError:
            continue
        if tried.chisq < now.chisq - 0.3 * length * gain:
            return tried
    return None


def _failure(stuck: Estimate) -> str:
    least = np.linalg.eigh(stuck.scaled_information[0]).eigenvectors[:, 0]
    parameter = np.nonzero(stuck.layout.slots == np.argmax(np.abs(least)))[1][0]
    name = " ".join(stuck.layout.describe(stuck.layout.cells[parameter])).strip()
    return (
        f"The model did not converge: the data cannot settle {name}. This happens when a "
        "factor's items hardly correlate, or are too few. Give each factor three or more related "
        "items, with a strong one first."
    )
