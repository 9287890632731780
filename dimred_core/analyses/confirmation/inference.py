"""Standard errors and tests of a fitted model, corrected as its estimator requires.

MLR has sandwich errors and Yuan and Bentler's scaled test, in the form of Mplus. WLSMV has sandwich
errors and the scaled and shifted test of Asparouhov and Muthén.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from dimred_core.analyses.confirmation.estimation import Estimate
from dimred_core.analyses.confirmation.incomplete import IncompleteMoments, item_moments
from dimred_core.analyses.confirmation.least_squares import LeastSquares
from dimred_core.analyses.confirmation.moments import Moments, balanced_inverse
from dimred_core.analyses.confirmation.ordinal import OrdinalMoments
from dimred_core.methods.factors.fit_statistics import ChiSquare, chi_square


@dataclass(frozen=True)
class ScaledTest:
    plain: float
    df: int
    factor: float = 1.0
    shift: float = 0.0

    @property
    def test(self) -> ChiSquare:
        return chi_square(self.plain / self.factor + self.shift, self.df)


def _scaled(plain: float, df: int, mean: float) -> ScaledTest:
    """A statistic with this mean, brought to that of chi-square."""
    return ScaledTest(plain, df, float(mean / df) if df > 0 and mean > 0 else 1.0)


def _shifted(plain: float, df: int, mean: float, half_variance: float) -> ScaledTest:
    """The same, with the variance of chi-square too."""
    if df <= 0 or half_variance <= 0:
        return ScaledTest(plain, df)
    factor = float(np.sqrt(half_variance / df))
    return ScaledTest(plain, df, factor, float(df - mean / factor))


class Inference:
    def __init__(self, estimate: Estimate) -> None:
        self.estimate, self.samples = estimate, [group.sample for group in estimate.groups]
        self.is_ordinal = isinstance(self.samples[0], OrdinalMoments)
        self.is_incomplete = isinstance(self.samples[0], IncompleteMoments)
        self.is_robust = self.is_ordinal or self.samples[0].centered is not None

    @cached_property
    def bread(self) -> np.ndarray:
        """As in lavaan, the information is the observed one under MLR and with gaps."""
        if self.is_ordinal or not (self.is_robust or self.is_incomplete):
            return self.estimate.inverse_information
        return balanced_inverse(
            self.estimate.summed(lambda group, cells: group.observed_information(cells))
        )

    @cached_property
    def filling(self) -> np.ndarray:
        return self.estimate.summed(lambda group, cells: group.score_products(cells))

    @cached_property
    def sampling_covariances(self) -> np.ndarray:
        return self.bread @ self.filling @ self.bread if self.is_robust else self.bread

    @property
    def errors(self) -> np.ndarray:
        """The standard error of each parameter in each group: 0 where fixed."""
        variances = np.diag(self.sampling_covariances)
        errors = np.sqrt(np.where(variances > 0, variances, np.nan))
        return np.append(errors, 0.0)[self.estimate.layout.slots]

    @cached_property
    def model(self) -> ScaledTest:
        plain, df = self.estimate.chisq, self.estimate.df
        if not self.is_robust:
            return ScaledTest(plain, df)
        taken = np.sum(self.bread * self.filling)
        if not self.is_ordinal:
            return _scaled(plain, df, sum(each.saturated_trace for each in self.samples) - taken)
        samples, product = cast(list[OrdinalMoments], self.samples), self.bread @ self.filling
        crossed = np.sum(self.bread * self.estimate.summed(_twice_weighted))
        squares = sum(each.overlaps[0] for each in samples) - 2 * crossed
        mean = sum(each.statistics for each in samples) - taken
        return _shifted(plain, df, mean, squares + np.sum(product * product.T))

    @cached_property
    def baseline(self) -> ScaledTest:
        """Of the model in which nothing is correlated."""
        items = len(self.estimate.layout.items)
        plain = sum(sample.baseline_chisq for sample in self.samples)
        df = len(self.samples) * items * (items - 1) // 2
        if self.is_ordinal:
            samples = cast(list[OrdinalMoments], self.samples)
            return _shifted(plain, df, df, sum(sample.overlaps[1] for sample in samples))
        if not self.is_robust:
            return ScaledTest(plain, df)
        traces = (each.saturated_trace - _independence_trace(each) for each in self.samples)
        return _scaled(plain, df, sum(traces))

    def against(self, looser: "Inference") -> ChiSquare:
        """The test of what this model holds equal, and a looser one does not."""
        plain = self.estimate.chisq - looser.estimate.chisq
        df = self.estimate.df - looser.estimate.df
        if self.is_ordinal:
            return _shifted(plain, df, *self._lost_traces(looser)).test
        # Satorra and Bentler (2001). In a small sample this can fall to 0, and the model's is used.
        mean = self.model.df * self.model.factor - looser.model.df * looser.model.factor
        return _scaled(plain, df, mean if mean > 0 else df * self.model.factor).test

    def _lost_traces(self, looser: "Inference") -> tuple[float, float]:
        """Satorra (2000): the sandwich, along the looser model's directions that this one lacks."""
        wide, narrow = looser.estimate, self.estimate
        crossed = np.zeros((wide.layout.unknowns, narrow.layout.unknowns))
        for at, pair in enumerate(zip(wide.groups, narrow.groups, strict=True)):
            (cells, slots), (own, own_slots) = wide.free_cells(at), narrow.free_cells(at)
            first, second = cast(tuple[LeastSquares, LeastSquares], pair)
            products = first.jacobian(cells).T @ second.jacobian(own)
            np.add.at(crossed, np.ix_(slots, own_slots), products)
        gram = wide.summed(lambda group, cells: group.jacobian(cells).T @ group.jacobian(cells))
        kept = np.linalg.solve(gram, crossed)
        scaled, units = wide.scaled_information
        weighted = kept * units[:, None]
        inner = balanced_inverse(weighted.T @ scaled @ weighted)
        product = (looser.bread - kept @ inner @ kept.T) @ looser.filling
        return float(np.trace(product)), float(np.sum(product * product.T))


def _twice_weighted(group: LeastSquares, cells: np.ndarray) -> np.ndarray:
    weights = group.sample.weights[:, None]
    spread = group.sample.sampling_covariances @ (group.jacobian(cells) * weights)
    return spread.T @ (spread * weights)


def _independence_trace(sample: Moments) -> float:
    """What `saturated_trace` is for a model of variances and means alone."""
    assert sample.centered is not None and sample.design is not None
    design, present = sample.design, ~np.isnan(sample.centered)
    means, variances, answers = item_moments(sample.centered, design)
    standard = np.nan_to_num((sample.centered - means) / np.sqrt(variances))
    traces = design.squares(standard**2 - present) / 2
    return float(np.sum((traces + (sample.means is not None) * design.squares(standard)) / answers))
