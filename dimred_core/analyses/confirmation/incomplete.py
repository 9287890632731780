"""Full-information maximum likelihood: every answer counts, also in rows that have gaps.

A row's own precision matrix differs from the whole one by a term as small as its gaps, so nothing
larger than gaps by gaps is inverted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.confirmation.design import Design
from dimred_core.analyses.confirmation.implied import Implied
from dimred_core.analyses.confirmation.likelihood import (
    CELLS_AT_ONCE,
    Likelihood,
    Pairs,
    inverted,
    paired,
)
from dimred_core.analyses.confirmation.moments import Moments, balanced_inverse
from dimred_core.errors import DimredError
from dimred_core.work import progress

_MOST_ROUNDS = 3_000
_SETTLED = 1e-7  # the largest change of a correlation in one round
_DETERMINED = 1e6  # An item's variance over what the others leave of it. Past this it only grows.


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows with equally many gaps, sorted by where those are."""

    values: np.ndarray  # centred, with 0 in a gap
    gaps: np.ndarray  # for each pattern, the items that it lacks
    counts: np.ndarray  # for each pattern, its rows
    rows: np.ndarray  # their positions
    weights: np.ndarray  # of each row

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def sizes(self) -> np.ndarray:
        """For each pattern, the sum of its weights."""
        return np.add.reduceat(self.weights, self.starts)


class Completion:
    """The rows, with each gap at the value that these means and covariances expect."""

    def __init__(
        self, batches: tuple[Batch, ...], gap: np.ndarray, precision: np.ndarray, log_det: float
    ) -> None:
        """`gap` is the means that the rows were centred on, less those of the model."""
        items = len(gap)
        self.precision, self._parts = precision, []
        self.products, self.sums, self.deviance = np.zeros((items, items)), np.zeros(items), 0.0
        for batch in batches:
            block = batch.gaps[:, :, None], batch.gaps[:, None, :]
            conditional = np.linalg.inv(precision[block])
            holes = np.arange(len(batch.values))[:, None], batch.gaps.repeat(batch.counts, axis=0)
            filled = batch.values + gap
            filled[holes] = 0.0
            pulls = (filled @ precision)[holes]
            filled[holes] = -np.einsum("nij,nj->ni", conditional.repeat(batch.counts, 0), pulls)
            products = filled.T @ (filled * batch.weights[:, None])
            log_dets = log_det + np.linalg.slogdet(precision[block]).logabsdet
            self.deviance += float(batch.sizes @ log_dets + np.sum(precision * products))
            np.add.at(products, block, conditional * batch.sizes[:, None, None])
            self.products += products
            self.sums += batch.weights @ filled
            self._parts.append((batch, conditional, filled))

    def _blocks(self) -> Iterator[tuple[Batch, np.ndarray, np.ndarray]]:
        """A batch; each pattern's precision; each row's products of weighted residuals and 1."""
        first, second = np.triu_indices(len(self.precision) + 1)
        whole = np.pad(self.precision, (0, 1))
        for batch, conditional, filled in self._parts:
            progress(0, "Weighing the gaps")
            lacking = whole[batch.gaps]
            own = whole - lacking.transpose(0, 2, 1) @ conditional @ lacking
            pulls = np.c_[filled @ self.precision, np.ones(len(filled))]
            yield batch, own[:, first, second], pulls[:, first] * pulls[:, second]

    def information(self, observed: bool) -> np.ndarray:
        """About the covariances and means, in the order of `moment_pairs`."""
        size = len(self.precision) + 1
        first, second = np.triu_indices(size)
        sums = np.zeros((len(first), len(first)))
        for batch, own, products in self._blocks():
            outer = own * batch.sizes[:, None] / 2
            if observed:
                products *= batch.weights[:, None]
                outer = np.add.reduceat(products, batch.starts) - outer
            outer[:, -1] = batch.sizes
            sums += own.T @ outer
        place = np.zeros((size, size), dtype=np.int32)
        place[first, second] = place[second, first] = np.arange(len(first))
        pairs, halves = moment_pairs(size - 1), np.where(first == second, 0.5, 1.0)[:-1]
        found = paired(pairs, pairs, lambda i, j, k, m: sums[place[i, j], place[k, m]])
        return found * np.outer(halves, halves)

    def score_products(self, design: Design | None, slopes: np.ndarray | None = None) -> np.ndarray:
        """The sum of each row's score times itself, in the moments or along their `slopes`."""
        halves = np.where(np.equal(*moment_pairs(len(self.precision))), 0.5, 1.0)
        scores = (
            (batch.rows, (products - own.repeat(batch.counts, axis=0))[:, :-1] * halves)
            for batch, own, products in self._blocks()
        )
        assert design is not None
        return design.products((rows, x if slopes is None else x @ slopes) for rows, x in scores)


def moment_pairs(items: int) -> Pairs:
    """The pairs of items, and of each item with the constant, which stands for its mean."""
    first, second = np.triu_indices(items + 1)
    return first[:-1], second[:-1]


@dataclass(frozen=True, eq=False, kw_only=True)
class IncompleteMoments(Moments):
    """The means and covariances are the most likely ones, given every answer."""

    batches: tuple[Batch, ...]
    answers: np.ndarray  # for each item, how many
    answer_variances: np.ndarray  # of each item's own answers

    def completed(self, gap: np.ndarray, covariances: np.ndarray) -> Completion:
        precision, log_determinant = inverted(covariances, self.deviations)
        return Completion(
            self.batches, gap, precision, log_determinant + 2 * np.log(self.deviations).sum()
        )

    @cached_property
    def saturated(self) -> Completion:
        return self.completed(np.zeros(len(self.covariances)), self.covariances)

    @cached_property
    def information(self) -> np.ndarray:
        return self.saturated.information(observed=True)

    @cached_property
    def sampling_covariances(self) -> np.ndarray:
        """Of the covariances and means, without assuming normality."""
        inverse = balanced_inverse(self.information)
        return inverse @ self.saturated.score_products(self.design) @ inverse

    @property
    def baseline_chisq(self) -> float:
        return float(self.answers @ (np.log(self.answer_variances) + 1)) - self.saturated.deviance

    @property
    def saturated_deviance(self) -> float:
        return self.saturated.deviance + float(self.answers.sum() * np.log(2 * np.pi))

    @cached_property
    def saturated_trace(self) -> float:
        return float(np.sum(self.sampling_covariances * self.information))


def item_moments(values: np.ndarray, design: Design) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of each item's own answers: the mean, the variance over n, and n."""
    answers = design.weights @ ~np.isnan(values)
    means = design.weights @ np.nan_to_num(values) / answers
    return means, design.weights @ np.nan_to_num(values - means) ** 2 / answers, answers


def incomplete_moments(values: np.ndarray, design: Design, robust: bool) -> IncompleteMoments:
    """By the EM algorithm. NaN is a gap."""
    (origin, variances, answers), total = item_moments(values, design), design.total
    batches, deviations = _batches(values - origin, design), np.sqrt(variances)
    shift, covariances = np.zeros(len(origin)), np.diag(variances)
    for _ in range(_MOST_ROUNDS):
        progress(0, "Estimating the covariances from rows with gaps")
        try:
            precision, log_determinant = inverted(covariances, deviations)
        except np.linalg.LinAlgError:
            break
        if np.max(np.diag(precision) * variances) > _DETERMINED:
            break
        found = Completion(batches, -shift, precision, log_determinant)
        step, before = found.sums / total, covariances
        shift, covariances = shift + step, found.products / total - np.outer(step, step)
        covariances = (covariances + covariances.T) / 2
        if np.abs((covariances - before) / np.outer(deviations, deviations)).max() < _SETTLED:
            centered = values - origin - shift
            return IncompleteMoments(
                total,
                covariances,
                origin + shift,
                centered if robust else None,
                design,
                batches=_batches(centered, design),
                answers=answers,
                answer_variances=variances,
            )
    raise DimredError(
        "There are too many gaps, or too few rows, to estimate every covariance. Leave out the "
        "items with most gaps, and any that is a total or a copy of others."
    )


def _batches(centered: np.ndarray, design: Design) -> tuple[Batch, ...]:
    missing = np.isnan(centered)
    sizes, batches = missing.sum(axis=1), []
    order = np.lexsort(np.packbits(missing, axis=1).T)
    for size in np.unique(sizes):
        alike = order[sizes[order] == size]
        for rows in np.array_split(alike, 1 + len(alike) * missing.shape[1] ** 2 // CELLS_AT_ONCE):
            gaps = np.nonzero(missing[rows])[1].reshape(len(rows), size)
            starts = np.flatnonzero(np.r_[True, (gaps[1:] != gaps[:-1]).any(axis=1)])
            counts = np.diff(starts, append=len(rows))
            values = np.nan_to_num(centered[rows])
            batches.append(Batch(values, gaps[starts], counts, rows, design.weights[rows]))
    return tuple(batches)


class IncompleteLikelihood(Likelihood):
    """By Fisher's identity, its score is that of the completed rows."""

    sample: IncompleteMoments

    def __init__(self, implied: Implied, sample: IncompleteMoments) -> None:
        super().__init__(implied, sample)
        self._completion = sample.completed(self.mean_gap, implied.covariances)

    @cached_property
    def scatter(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.sample.rows
        return self._completion.products / rows, self._completion.sums / rows

    @cached_property
    def chisq(self) -> float:
        return self._completion.deviance - self.sample.saturated.deviance

    def jacobian(self, cells: np.ndarray) -> np.ndarray:
        """How each parameter moves the moments, in the order of `moment_pairs`."""
        first, second = moment_pairs(len(self.precision))
        is_mean = second == len(self.precision)
        slopes = self.implied.slopes(cells, first, np.where(is_mean, 0, second))
        slopes[is_mean] = self.implied.mean_slopes(cells)
        return slopes

    @cached_property
    def _expected(self) -> np.ndarray:
        return self._completion.information(observed=False)

    def information(self, cells: np.ndarray, others: np.ndarray) -> np.ndarray:
        from scipy.sparse import csr_array

        return self.jacobian(cells).T @ (csr_array(self.jacobian(others).T) @ self._expected).T

    def _observed_in_moments(self, cells: np.ndarray) -> np.ndarray:
        slopes = self.jacobian(cells)
        return slopes.T @ self._completion.information(observed=True) @ slopes

    def score_products(self, cells: np.ndarray) -> np.ndarray:
        return self._completion.score_products(self.sample.design, self.jacobian(cells))
