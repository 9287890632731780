"""Fitting by Fisher scoring, whose steps do not depend on any column's unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.implied import Implied
from dimred_core.analyses.confirmation.incomplete import IncompleteLikelihood, IncompleteMoments
from dimred_core.analyses.confirmation.layout import Layout
from dimred_core.analyses.confirmation.least_squares import LeastSquares
from dimred_core.analyses.confirmation.likelihood import Likelihood
from dimred_core.analyses.confirmation.moments import Moments, balanced_inverse
from dimred_core.analyses.confirmation.ordinal import OrdinalMoments
from dimred_core.errors import DimredError
from dimred_core.work import progress

_MOST_STEPS = 500
_FLAT = 1e-9  # an eigenvalue of the scaled information along which the data decides nothing
_STEPS_REMEMBERED = 8
_PATIENCE, _LEAST_FALL = 25, 1e-4  # So many steps that gain so little chi-square lead nowhere.

Group = Likelihood | LeastSquares
Secant = tuple[np.ndarray, np.ndarray]  # a step, and the fall of the score along it


class NotConverged(DimredError):
    """Another start may do better."""


@dataclass(frozen=True, eq=False)
class Estimate:
    layout: Layout
    unknowns: np.ndarray
    groups: tuple[Group, ...]

    @property
    def values(self) -> np.ndarray:
        return self.layout.values(self.unknowns)

    @property
    def rows(self) -> float:
        return sum(group.sample.rows for group in self.groups)

    @property
    def chisq(self) -> float:
        return sum(group.chisq for group in self.groups)

    @property
    def df(self) -> int:
        return sum(group.sample.statistics for group in self.groups) - self.layout.unknowns

    def free_cells(self, group: int) -> tuple[np.ndarray, np.ndarray]:
        """One group's free parameters, and their slots."""
        slots = self.layout.slots[group]
        return self.layout.cells[slots >= 0], slots[slots >= 0]

    def summed(self, matrix_of: Callable[..., np.ndarray]) -> np.ndarray:
        """A matrix over the unknowns, from one over each group and its free parameters."""
        count = self.layout.unknowns
        total = np.zeros(count * count)
        for at, group in enumerate(self.groups):
            cells, slots = self.free_cells(at)
            pairs = np.add.outer(slots * count, slots).ravel()
            np.add.at(total, pairs, matrix_of(group, cells).ravel())
        return total.reshape(count, count)

    @cached_property
    def score(self) -> np.ndarray:
        score = np.zeros(self.layout.unknowns)
        for at, group in enumerate(self.groups):
            cells, slots = self.free_cells(at)
            np.add.at(score, slots, group.score(cells))
        return score

    @cached_property
    def scaled_information(self) -> tuple[np.ndarray, np.ndarray]:
        """What steers the search, with 1 on its diagonal, and the units that were taken out."""
        information = self.summed(lambda group, cells: group.step_information(cells))
        units = np.sqrt(np.abs(np.diag(information))) + 1e-150
        return information / np.outer(units, units), units

    @cached_property
    def inverse_information(self) -> np.ndarray:
        """Of the expected information, which score tests use."""
        if isinstance(self.groups[0], IncompleteLikelihood):
            return balanced_inverse(self.summed(lambda group, at: group.information(at, at)))
        scaled, units = self.scaled_information
        return np.linalg.inv(scaled) / np.outer(units, units)

    def undecided(self) -> np.ndarray:
        """The parameters that can change together without changing the fit."""
        scaled = self.scaled_information[0]
        try:
            np.linalg.cholesky(scaled - _FLAT * np.eye(len(scaled)))
        except np.linalg.LinAlgError:
            eigenvalues, vectors = np.linalg.eigh(scaled)
            loose = np.linalg.norm(vectors[:, eigenvalues < _FLAT], axis=1) > 0.05
            return np.append(loose, False)[self.layout.slots].any(axis=0)
        return np.zeros(len(self.layout.cells), dtype=bool)

    def shared_with_unknowns(self, group: int, cells: np.ndarray) -> np.ndarray:
        """The information between some of one group's parameters and the unknowns."""
        free, slots = self.free_cells(group)
        shared = np.zeros((self.layout.unknowns, len(cells)))
        np.add.at(shared, slots, self.groups[group].information(free, cells))
        return shared.T


def estimate_at(layout: Layout, unknowns: np.ndarray, samples: Sequence[Moments]) -> Estimate:
    pairs = zip(layout.values(unknowns), samples, strict=True)
    groups = tuple(_group(Implied(layout, values), sample) for values, sample in pairs)
    return Estimate(layout, unknowns, groups)


def _group(implied: Implied, sample: Moments) -> Group:
    if isinstance(sample, OrdinalMoments):
        return LeastSquares(implied, sample)
    if isinstance(sample, IncompleteMoments):
        return IncompleteLikelihood(implied, sample)
    return Likelihood(implied, sample)


@np.errstate(all="ignore")  # A wild step overflows, and is then refused like any that fits worse.
def maximize(layout: Layout, samples: Sequence[Moments], start: np.ndarray) -> Estimate:
    """Fit from a value for every parameter in every group. Shared slots start at their mean."""
    free = layout.slots >= 0
    slots = layout.slots[free]
    try:
        now = estimate_at(layout, np.bincount(slots, start[free]) / np.bincount(slots), samples)
        if not np.isfinite(now.scaled_information[0]).all():
            raise np.linalg.LinAlgError("The information overflows.")
    except np.linalg.LinAlgError:
        raise NotConverged(
            "The values that the model fixes or equates imply impossible covariances. "
            "Check the numbers and labels before each *."
        ) from None
    secants: list[Secant] = []
    history, length = [now.chisq], 1.0
    for _ in range(_MOST_STEPS):
        progress(0, "Fitting the model")
        plain, corrected = _steps(now, secants)
        gain = float(now.score @ plain)  # the fall in chi-square that a full step promises
        if gain < 1e-12 * now.rows:
            break
        better = _step_down(now, corrected, samples) if secants else None
        if better is None:
            secants, length = [], min(4 * length, 1.0)
            while (better := _step_down(now, length * plain, samples)) is None and length > 1e-9:
                length /= 2
        if better is None:
            break
        step, fall = better.unknowns - now.unknowns, now.score - better.score
        if step @ fall > 0 and gain < now.chisq / 10:  # Far from the end, curvature changes fast.
            secants = [*secants, (step, fall)][-_STEPS_REMEMBERED:]
        now = better
        history.append(now.chisq)
        if len(history) > _PATIENCE and history[-_PATIENCE] - now.chisq < _LEAST_FALL:
            break
    if not gain < 1e-8 * now.rows or now.undecided().any():
        raise NotConverged(_failure(now))
    return now


def _steps(now: Estimate, secants: list[Secant]) -> tuple[np.ndarray, np.ndarray]:
    """The scoring step, and the same corrected by earlier steps as in L-BFGS.

    Scoring alone crawls when the model fits badly, or when many answers are missing.
    """
    (scaled, units), left, shares = now.scaled_information, now.score, []
    for step, fall in reversed(secants):
        shares.append(step @ left / (step @ fall))
        left = left - shares[-1] * fall
    sides = np.column_stack([now.score, left]) / units[:, None]
    plain, corrected = np.linalg.solve(scaled + 1e-10 * np.eye(len(units)), sides).T / units
    for (step, fall), share in zip(secants, reversed(shares), strict=True):
        corrected = corrected + step * (share - fall @ corrected / (step @ fall))
    return plain, corrected


def _step_down(now: Estimate, step: np.ndarray, samples: Sequence[Moments]) -> Estimate | None:
    """The estimate after a step, if that keeps enough of what its slope promises."""
    try:
        tried = estimate_at(now.layout, now.unknowns + step, samples)
    except np.linalg.LinAlgError:
        return None
    is_better = tried.chisq < now.chisq - 0.3 * abs(now.score @ step)
    return tried if is_better and np.isfinite(tried.scaled_information[0]).all() else None


def _failure(stuck: Estimate) -> str:
    least = np.linalg.eigh(stuck.scaled_information[0]).eigenvectors[:, 0]
    parameter = np.nonzero(stuck.layout.slots == np.argmax(np.abs(least)))[1][0]
    name = " ".join(stuck.layout.describe(stuck.layout.cells[parameter])).strip()
    return (
        f"The model did not converge: the data cannot settle {name}. This happens when a "
        "factor's items hardly correlate, or are too few, or when a general factor leaves nothing "
        "to a narrower one. Give each factor three or more related items, with a strong one first."
    )
