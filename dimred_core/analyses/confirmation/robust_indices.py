"""The tests behind lavaan's `.robust` CFI, TLI and RMSEA.

They estimate what maximum likelihood would give on complete, continuous, normal rows, which is what
the usual limits were made for: Savalei (2021) for ordinal items, Zhang and Savalei (2023) for gaps.
"""

from dataclasses import dataclass
from typing import cast

import numpy as np

from dimred_core.analyses.confirmation.estimation import Estimate, Group
from dimred_core.analyses.confirmation.incomplete import IncompleteLikelihood, moment_pairs
from dimred_core.analyses.confirmation.inference import Inference, ScaledTest
from dimred_core.analyses.confirmation.least_squares import LeastSquares
from dimred_core.analyses.confirmation.likelihood import Likelihood, complete_information
from dimred_core.analyses.confirmation.moments import Moments, balanced_inverse
from dimred_core.methods.factors.adequacy import SINGULAR
from dimred_core.methods.factors.fit_statistics import discrepancy


@dataclass(frozen=True, eq=False)
class _Residuals:
    """One group's statistics: how they vary, and how the estimator and ML would weigh them."""

    sampling_covariances: np.ndarray
    ml_weights: np.ndarray
    slopes: np.ndarray
    weighted_slopes: np.ndarray

    def traces(self) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        spread = self.sampling_covariances @ self.weighted_slopes
        pulled = self.ml_weights @ self.slopes
        whole = float(np.sum(self.ml_weights * self.sampling_covariances))
        return whole, spread.T @ pulled, self.slopes.T @ pulled, self.weighted_slopes.T @ spread


def robust_tests(inference: Inference) -> tuple[ScaledTest, ScaledTest] | None:
    """Of the model and of the baseline, if the estimator has them and the data allows them."""
    if not inference.is_robust or inference.estimate.df == 0:
        return None
    tests: tuple[ScaledTest, ScaledTest] | None = inference.model, inference.baseline
    if inference.is_ordinal or inference.is_incomplete:
        tests = _ordinal(inference) if inference.is_ordinal else _incomplete(inference)
    return tests if tests and min(test.factor for test in tests) > 0 else None


def _ordinal(inference: Inference) -> tuple[ScaledTest, ScaledTest] | None:
    estimate, residuals = inference.estimate, []
    plain = baseline = baseline_mean = 0.0
    for at, group in enumerate(cast(tuple[LeastSquares, ...], estimate.groups)):
        sample, pairs = group.sample, slice(len(group.thresholds), None)
        if np.linalg.eigvalsh([sample.covariances, group.correlations]).min() < SINGULAR:
            return None
        slopes = group.jacobian(estimate.free_cells(at)[0])[pairs]
        spread = sample.sampling_covariances[pairs, pairs]
        weights = complete_information(np.linalg.inv(group.correlations), sample.pairs)
        weights *= sample.size
        residuals.append(_Residuals(spread, weights, slopes, slopes * sample.weights[pairs, None]))
        plain += sample.rows * discrepancy(sample.covariances, group.correlations)
        baseline -= sample.rows * sample.log_determinant
        # lavaan scales each group's part of this by all of the rows.
        baseline_mean += sample.size * np.trace(spread) * estimate.rows / sample.rows
    mean, df = _expected_misfit(estimate, residuals, inference.bread), inference.baseline.df
    return (
        ScaledTest(plain, estimate.df, mean / estimate.df),
        ScaledTest(baseline, df, baseline_mean / df),
    )


def _incomplete(inference: Inference) -> tuple[ScaledTest, ScaledTest]:
    estimate, residuals = inference.estimate, []
    plain = baseline = baseline_mean = 0.0
    for at, group in enumerate(cast(tuple[IncompleteLikelihood, ...], estimate.groups)):
        sample, (first, second) = group.sample, moment_pairs(len(group.precision))
        weights = sample.rows * complete_information(sample.saturated.precision, (first, second))
        slopes, spread = group.jacobian(estimate.free_cells(at)[0]), sample.sampling_covariances
        residuals.append(_Residuals(spread, weights, slopes, sample.information @ slopes))
        as_complete = Moments(sample.rows, sample.covariances, sample.means)
        plain += Likelihood(group.implied, as_complete).chisq
        baseline += as_complete.baseline_chisq
        unpaired = np.flatnonzero((first == second) | (second == second.max()))
        own = np.equal.outer(np.arange(len(first)), unpaired).astype(float)
        alone = _Residuals(spread, weights, own, sample.information @ own)
        baseline_mean += _left_over(
            *alone.traces(), balanced_inverse(own.T @ alone.weighted_slopes)
        )
    by_group = dict(zip(estimate.groups, residuals, strict=True))
    information = estimate.summed(
        lambda at, _: by_group[at].slopes.T @ by_group[at].weighted_slopes
    )
    mean = _expected_misfit(estimate, residuals, balanced_inverse(information))
    df = inference.baseline.df
    return (
        ScaledTest(plain, estimate.df, mean / estimate.df),
        ScaledTest(baseline, df, baseline_mean / df),
    )


def _expected_misfit(estimate: Estimate, residuals: list[_Residuals], bread: np.ndarray) -> float:
    """The mean that ML's chi-square would have at these estimates, if the model were true."""
    traces: dict[Group, tuple[float, np.ndarray, np.ndarray, np.ndarray]] = {
        group: each.traces() for group, each in zip(estimate.groups, residuals, strict=True)
    }
    return _left_over(
        sum(parts[0] for parts in traces.values()),
        estimate.summed(lambda group, _: traces[group][1]),
        estimate.summed(lambda group, _: traces[group][2]),
        estimate.summed(lambda group, _: traces[group][3]),
        bread,
    )


def _left_over(
    whole: float, crossed: np.ndarray, pulled: np.ndarray, filling: np.ndarray, bread: np.ndarray
) -> float:
    return float(whole - 2 * np.sum(bread * crossed) + np.sum(pulled * (bread @ filling @ bread)))
