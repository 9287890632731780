"""The best division of some rows into 2, 3, 4 and more groups.

Several quick divisions are each refined as a mixture, and the likeliest is kept.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimred_core.analyses.groups.k_means import centers_of, k_means
from dimred_core.analyses.groups.mixture import FittedMixture, fit_mixtures
from dimred_core.analyses.groups.space import leading_scores
from dimred_core.data.sampling import sample_rows

_ROWS_FITTED = 1_500
_ROWS_FOR_WARD = 400
_DIMENSIONS, _ROWS_A_DIMENSION = (5, 12), 10
_WHITENED_DIMENSIONS = (3, 5, 8)
_TRIAL_STEPS, _FINALISTS, _FINAL_STEPS = 4, 2, 25  # of EM
_PROMISING = 0.5  # of the gain that is needed, which a trial must reach to be carried on
_MISFITS, _CLUMP = (
    0.1,
    1 / 6,
)  # the share of the rows that fit worst, and of those that start a group


@dataclass(frozen=True, eq=False)
class Rung:
    labels: np.ndarray  # from 0
    explained: float  # the sum of squares between the groups
    beyond_chance: bool  # whether a mixture of so many fits better than one group, by BIC


class Ladder:
    """Divides one set of rows. Each rung is worked out when it is first asked for."""

    def __init__(
        self,
        features: np.ndarray,
        picture: np.ndarray,
        seed: int = 0,
        hint: np.ndarray | None = None,
    ) -> None:
        """`picture` is a map of the same rows, and `hint` a division: each suggests a start."""
        most = int(np.clip(len(features) // _ROWS_A_DIMENSION, 2, _DIMENSIONS[1]))
        self._scores = leading_scores(features, _DIMENSIONS[0], most, spare=3)
        self._unit = float(self._scores[:, 0].std()) or 1.0
        self._scores /= self._unit
        fitted = sample_rows(len(features), _ROWS_FITTED, seed)
        self._points, self._picture, self._seed = self._scores[fitted], picture[fitted], seed
        self._hints = [] if hint is None else [np.unique(hint[fitted], return_inverse=True)[1]]
        self._rungs = {1: Rung(np.zeros(len(features), int), 0.0, False)}

    def rung(self, count: int) -> Rung:
        if count not in self._rungs:
            self._rungs[count] = self._divide(count)
        return self._rungs[count]

    def _divide(self, count: int) -> Rung:
        from scipy.cluster.vq import vq

        rows, width = self._points.shape
        needed = (count - 1) * (width + 1) * np.log(rows) / (2 * rows)
        compact = k_means(self._points, count, self._seed, tries=4, settle=True)
        best = self._likeliest(count, compact, self._one_group + _PROMISING * needed)
        beyond_chance = best.log_likelihood >= self._one_group + needed
        labels = best.mixture.log_densities(self._scores).argmax(axis=0) if beyond_chance else None
        # In one round cloud every division is as likely as any other, and compact ones serve best.
        if labels is None or len(np.unique(labels)) < count:
            labels = vq(self._scores, centers_of(self._points, compact))[0]
        labels = _exactly(labels, count)
        squares = (centers_of(self._scores, labels) ** 2).sum(axis=1) * self._unit**2
        return Rung(labels, float(np.bincount(labels) @ squares), bool(beyond_chance))

    def _likeliest(self, count: int, compact: np.ndarray, promising: float) -> FittedMixture:
        # Groups that are long and thin are round, and far apart, once the axes are evened out.
        whitened = self._points / (self._points.std(axis=0) + 1e-12)
        widths = sorted({min(width, whitened.shape[1]) for width in _WHITENED_DIMENSIONS})
        starts = [
            self._with_clump(count),
            compact,
            self._ward(count),
            *(hint for hint in self._hints if hint.max() + 1 == count),
            *(k_means(whitened[:, :width], count, self._seed) for width in widths),
        ]
        clumped, *trials = fit_mixtures(self._points, starts, _TRIAL_STEPS)
        trials.sort(key=lambda trial: -trial.log_likelihood)
        # A small group is slow to show its worth, so that start is always carried on.
        finalists = [*trials[:_FINALISTS], clumped]
        if max(one.log_likelihood for one in finalists) >= promising:
            finalists = fit_mixtures(self._points, [one.labels for one in finalists], _FINAL_STEPS)
        return max(finalists, key=lambda one: one.log_likelihood)

    def _with_clump(self, count: int) -> np.ndarray:
        """One group fewer, and the densest clump of the rows that these fit worst.

        K-means would rather halve a large group than give a small one a centre.
        """
        from scipy.spatial.distance import cdist

        labels = k_means(self._points, count - 1, self._seed, tries=2)
        misfit = np.linalg.norm(self._points - centers_of(self._points, labels)[labels], axis=1)
        worst = np.argsort(-misfit)[: max(2, int(_MISFITS * len(labels)))]
        distances = cdist(self._points[worst], self._points[worst])
        clumps = np.argsort(distances, axis=1)[:, : max(2, int(_CLUMP * len(worst)))]
        densest = np.take_along_axis(distances, clumps, axis=1).sum(axis=1).argmin()
        labels[worst[clumps[densest]]] = labels.max() + 1
        return labels

    def _ward(self, count: int) -> np.ndarray:
        from scipy.cluster.hierarchy import fcluster

        tree, nearest = self._ward_tree
        return fcluster(tree, count, "maxclust")[nearest] - 1

    @cached_property
    def _one_group(self) -> float:
        alone = [np.zeros(len(self._points), int)]
        return fit_mixtures(self._points, alone, _FINAL_STEPS)[0].log_likelihood

    @cached_property
    def _ward_tree(self) -> tuple[np.ndarray, np.ndarray]:
        """Ward's tree of some rows on the map, and the nearest of these to each row."""
        from scipy.cluster.hierarchy import ward
        from scipy.cluster.vq import vq
        from scipy.spatial.distance import pdist

        some = self._picture[sample_rows(len(self._picture), _ROWS_FOR_WARD, self._seed)]
        return ward(pdist(some)), vq(self._picture, some)[0]


def _exactly(labels: np.ndarray, count: int) -> np.ndarray:
    """Rows too alike to fill `count` groups give up one row of the largest for each that lacks."""
    labels = np.unique(labels, return_inverse=True)[1]
    for missing in range(labels.max() + 1, count):
        labels[np.argmax(labels == np.bincount(labels).argmax())] = missing
    return labels
