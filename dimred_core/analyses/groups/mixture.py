"""A mixture of Student t distributions, each with a covariance drawn towards the pooled one.

scikit-learn's mixtures are normal, with covariances either tied or free. On real tables the first
misses groups of unlike shape, and the second spends its components on tails.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from math import lgamma, log, pi

import numpy as np

from dimred_core.stored import stored

_FREEDOM = 8  # of the t: tails heavy enough that a few wild rows earn no component
_POOLING = 8  # rows, for each dimension, that the pooled covariance counts as
_PLAIN_FREEDOM, _PLAIN_POOLING = 100, 10_000  # nearly normal, with nearly one covariance
_RIDGE = 0.003  # of the mean variance, so that no direction is infinitely thin
_SETTLED = 5e-4  # gain in mean log-likelihood under which EM stops


@stored("mixture")
@dataclass(frozen=True, eq=False)
class Mixture:
    shares: np.ndarray
    centers: np.ndarray  # components by dimensions
    covariances: np.ndarray
    freedom: float = _FREEDOM

    def log_densities(self, points: np.ndarray) -> np.ndarray:
        """Components by rows, times each component's share."""
        return _log_densities(self, _Moments(points))[0]


@dataclass(frozen=True, eq=False)
class FittedMixture:
    mixture: Mixture
    labels: np.ndarray
    log_likelihood: float  # for each row


@dataclass(frozen=True, eq=False)
class _Moments:
    """Rows with their products, so that each step of EM is two matrix products."""

    points: np.ndarray

    @property
    def pairs(self) -> tuple[np.ndarray, ...]:
        return _pairs(self.points.shape[1])

    @cached_property
    def terms(self) -> np.ndarray:
        rows, width = self.points.shape
        terms = np.empty((1 + width + len(self.pairs[0]), rows))
        terms[0], terms[1 : 1 + width] = 1, self.points.T
        columns, start = terms[1 : 1 + width], 1 + width
        for at, column in enumerate(columns):
            np.multiply(column, columns[at:], out=terms[start : (start := start + width - at)])
        return terms


_pairs = cache(np.triu_indices)


def posteriors(log_densities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each component's probability for each row, and each row's log-likelihood."""
    top = log_densities.max(axis=0)
    densities = np.exp(np.maximum(log_densities - top, -50))
    totals = densities.sum(axis=0)
    return densities / totals, top + np.log(totals)


def fit_mixtures(
    points: np.ndarray, starts: list[np.ndarray], steps: int, plain: bool = False
) -> list[FittedMixture]:
    """Run EM from each labelling. One step only describes the labelled sets.

    A `plain` mixture has normal components of one shape.
    """
    moments = _Moments(points)
    return [_fit(moments, start, steps, plain) for start in starts]


def _fit(moments: _Moments, start: np.ndarray, steps: int, plain: bool) -> FittedMixture:
    belonging = (start == np.arange(start.max() + 1)[:, None]).astype(float)
    weights, reached = np.ones_like(belonging), -np.inf
    for _ in range(steps):
        mixture = _maximized(moments, belonging, weights, plain)
        log_densities, weights = _log_densities(mixture, moments)
        belonging, by_row = posteriors(log_densities)
        before, reached = reached, float(by_row.mean(dtype=float))
        if abs(reached - before) < _SETTLED:
            break
    return FittedMixture(mixture, belonging.argmax(axis=0), reached)


def _maximized(
    moments: _Moments, belonging: np.ndarray, weights: np.ndarray, plain: bool
) -> Mixture:
    (rows, width), (one, other) = moments.points.shape, moments.pairs
    sizes = belonging.sum(axis=1, dtype=float) + 1e-9
    sums = (belonging * weights) @ moments.terms.T
    totals = sums[:, :1] + 1e-9
    centers = sums[:, 1 : width + 1] / totals
    scatter = np.empty((len(sizes), width, width))
    scatter[:, one, other] = scatter[:, other, one] = (
        sums[:, width + 1 :] - totals * centers[:, one] * centers[:, other]
    )
    pooled, prior = scatter.sum(axis=0) / rows, (_PLAIN_POOLING if plain else _POOLING) * width
    covariances = (scatter + prior * pooled) / (sizes + prior)[:, None, None]
    ridge = _RIDGE * np.trace(pooled) / width + 1e-9
    return Mixture(
        sizes / rows,
        centers,
        covariances + ridge * np.eye(width),
        _PLAIN_FREEDOM if plain else _FREEDOM,
    )


def _log_densities(mixture: Mixture, moments: _Moments) -> tuple[np.ndarray, np.ndarray]:
    """Also gives the weight that each component puts on each row: less for a far one."""
    width, (one, other) = mixture.centers.shape[1], moments.pairs
    precisions = np.linalg.inv(mixture.covariances)
    pulls = np.einsum("kij,kj->ki", precisions, mixture.centers)
    coefficients = np.column_stack(
        [
            (pulls * mixture.centers).sum(axis=1),
            -2 * pulls,
            precisions[:, one, other] * np.where(one == other, 1, 2),
        ]
    )
    spread = mixture.freedom + np.clip(coefficients @ moments.terms, 0, 1e30).astype(np.float32)
    freedom, power = mixture.freedom, mixture.freedom + width
    heights = np.log(mixture.shares) - np.linalg.slogdet(mixture.covariances)[1] / 2
    heights += (
        lgamma(power / 2) - lgamma(freedom / 2) + (freedom * log(freedom) - width * log(pi)) / 2
    )
    return heights[:, None].astype(np.float32) - power / 2 * np.log(spread), power / spread
