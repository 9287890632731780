"""Giving any row its group, and saying how surely it belongs. This holds no row of the table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.analyses.groups.k_means import centers_of, k_means
from dimred_core.analyses.groups.matching import best_overlaps
from dimred_core.analyses.groups.mixture import Mixture, fit_mixtures, posteriors
from dimred_core.analyses.groups.space import GroupProjection
from dimred_core.blas import blas_limit
from dimred_core.stored import stored
from dimred_core.work import thread_map

_LEADING_AXES, _MOST_AXES = 12, 32
_PIECES, _ROWS_A_PIECE = (1, 3, 8), 25  # A ring needs several clouds to describe it.
_FAITHFUL, _WORTH_PIECES = 0.97, 0.03  # shares of the rows whose label is given back
_PLAIN_STEPS, _STILL_THE_SAME = 15, 0.6  # of EM; the overlap that each group must keep
_MOST_PLAIN = 8  # More groups than this are slow to fit, and seldom of one shape.
_POOLED_SHARE = 0.5  # of a free covariance's parameters, that one drawn towards the pooled has
_CELLS_AT_ONCE, _ROWS_AT_ONCE = 2_000_000, 4_096
# A loner's squared distance from its group, in standard deviations, is this many times that within
# which 95% of the group lies. A column counts up to a limit, so that one wild cell among many
# ordinary ones makes no loner.
_LONER, _WILDEST = 4, 6.0


@stored("group-classifier")
@dataclass(frozen=True, eq=False)
class Classifier:
    """Mixture discriminant analysis: each label owns one or more components."""

    axes: np.ndarray
    mixture: Mixture
    owners: np.ndarray

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """Labels by rows."""
        by_piece = posteriors(self.mixture.log_densities(features @ self.axes))[0]
        return (self.owners == np.arange(self.owners.max() + 1)[:, None]) @ by_piece


@stored("group-move")
@dataclass(frozen=True, eq=False)
class Move:
    """One of the user's edits: rows of `sources` go to `target`, if the classifier gives them 1."""

    sources: tuple[int, ...]
    target: int
    classifier: Classifier | None  # None moves them all


@stored("group-reach")
@dataclass(frozen=True, eq=False)
class Reach:
    """How far each group extends, in every column."""

    deviations: np.ndarray
    centers: np.ndarray
    limits: np.ndarray

    def distances(self, columns: np.ndarray, labels: np.ndarray) -> np.ndarray:
        shifts = np.clip((columns - self.centers[labels]) / self.deviations, -_WILDEST, _WILDEST)
        return np.einsum("ij,ij->i", shifts, shifts)


@stored("group-model")
@dataclass(frozen=True, eq=False)
class GroupModel:
    projection: GroupProjection
    classifier: Classifier
    reach: Reach  # of the classifier's labels
    moves: tuple[Move, ...]
    numbers: np.ndarray  # for each label, its group's number, or -1 if edits have emptied it

    def assign(self, values: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each prepared row's group, or -1 for a loner, and the probability that it belongs."""
        return self.numbered(*self.labels_of(values))

    def numbered(self, labels: np.ndarray, sureness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers = np.where(labels < 0, -1, self.numbers[labels]).astype(np.int16)
        return numbers, np.where(numbers < 0, np.nan, sureness)

    def labels_of(
        self, values: Any, chosen: dict[int, np.ndarray] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """`chosen` marks, for some of the moves, the rows that the user picked by hand."""
        step = min(_ROWS_AT_ONCE, 1 + _CELLS_AT_ONCE // len(self.projection.center))
        blocks = [slice(start, start + step) for start in range(0, values.shape[0] or 1, step)]

        def label(rows: slice) -> tuple[np.ndarray, np.ndarray]:
            picked = {at: mask[rows] for at, mask in (chosen or {}).items()}
            return self._label(values[rows], picked)

        with blas_limit(1), thread_map(len(blocks) > 1) as spread:
            parts = spread.in_order(label, blocks)
        return np.concatenate([one for one, _ in parts]), np.concatenate([one for _, one in parts])

    def _label(self, values: Any, chosen: dict[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        columns = self.projection.columns(values)
        features = self.projection.features(columns)
        chances = np.zeros((len(self.numbers), len(features)))
        found = self.classifier.probabilities(features)
        chances[: len(found)], labels = found, found.argmax(axis=0)
        labels[self.reach.distances(columns, labels) > self.reach.limits[labels]] = -1
        for at, move in enumerate(self.moves):
            going = np.ones(len(features))
            if move.classifier is not None:
                going = move.classifier.probabilities(features)[1]
            labels[chosen.get(at, np.isin(labels, move.sources) & (going > 0.5))] = move.target
            moved = chances[list(move.sources)] * going
            chances[list(move.sources)] -= moved
            chances[move.target] += moved.sum(axis=0)
        return labels, np.clip(chances[labels, np.arange(len(labels))], 0, 1).astype(np.float32)

    def with_move(self, move: Move) -> "GroupModel":
        count = max(len(self.numbers), move.target + 1)
        return replace(self, moves=(*self.moves, move), numbers=np.arange(count))


def fit_model(
    projection: GroupProjection, columns: np.ndarray, labels: np.ndarray, are_populations: bool
) -> GroupModel:
    """`columns` are the judged rows', and `labels` run from 0, with -1 for rows to pass over."""
    features = projection.features(columns)
    is_worth_trying = are_populations and labels.max() < _MOST_PLAIN
    plain = _plain_classifier(features, labels) if is_worth_trying else None
    classifier = plain or fit_classifier(features, labels)
    columns, labels = columns[labels >= 0], labels[labels >= 0]
    deviations = columns.std(axis=0)
    reach = Reach(np.where(deviations > 0, deviations, 1), centers_of(columns, labels), np.empty(0))
    distances = reach.distances(columns, labels)
    usual = np.array([np.quantile(distances[labels == at], 0.95) for at in range(labels.max() + 1)])
    # Two rows taken at random lie twice the number of columns apart, and nearer is never alone.
    limits = np.maximum(_LONER * usual, 2 * columns.shape[1])
    return GroupModel(
        projection, classifier, replace(reach, limits=limits), (), np.arange(len(usual))
    )


def fit_classifier(features: np.ndarray, labels: np.ndarray) -> Classifier:
    """With as few components as give the labels back."""
    features, labels = features[labels >= 0], labels[labels >= 0]
    axes = _telling_axes(features, labels)
    points = features @ axes
    best: tuple[float, Classifier] | None = None
    for most in _PIECES:
        pieces, owners = _pieces(points, labels, most)
        fitted = fit_mixtures(points, [pieces], 1)[0]
        hits = np.bincount(labels, owners[fitted.labels] == labels) / np.bincount(labels)
        if best is not None and hits.mean() < best[0] + _WORTH_PIECES:
            break
        best = float(hits.mean()), Classifier(axes, fitted.mixture, owners)
        if best[0] >= _FAITHFUL:
            break
    assert best is not None
    return best[1]


def _plain_classifier(features: np.ndarray, labels: np.ndarray) -> Classifier | None:
    """Where normal groups of one shape fit as well (by AIC), they place borders more exactly."""
    features, labels = features[labels >= 0], labels[labels >= 0]
    axes = _telling_axes(features, labels)
    points, width = features @ axes, axes.shape[1]
    free = fit_mixtures(points, [labels], _PLAIN_STEPS)[0]
    plain = fit_mixtures(points, [labels], _PLAIN_STEPS, plain=True)[0]
    spare_parameters = labels.max() * width * (width + 1) / 2
    if (free.log_likelihood - plain.log_likelihood) * len(
        points
    ) > _POOLED_SHARE * spare_parameters:
        return None
    if best_overlaps(labels, plain.labels, labels.max() + 1).min() < _STILL_THE_SAME:
        return None
    return Classifier(axes, plain.mixture, np.arange(labels.max() + 1))


def _telling_axes(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The leading axes, and the directions in which the centres differ on the others."""
    width = features.shape[1]
    leading = min(_LEADING_AXES, width)
    axes = np.eye(width)[:, :leading]
    if leading == width:
        return axes
    shifts = centers_of(features, labels) - features.mean(axis=0)
    further = np.linalg.svd(shifts[:, leading:], full_matrices=False)[2]
    further = further[: min(labels.max(), _MOST_AXES - leading)]
    return np.hstack([axes, np.pad(further, ((0, 0), (leading, 0))).T])


def _pieces(points: np.ndarray, labels: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    pieces, owners = np.empty_like(labels), list[int]()
    for label in range(labels.max() + 1):
        members = labels == label
        count = min(most, members.sum() // _ROWS_A_PIECE)
        within = k_means(points[members], count, 0) if count > 1 else np.zeros(1, int)
        pieces[members] = len(owners) + within
        owners += [label] * (within.max() + 1)
    return pieces, np.array(owners)
