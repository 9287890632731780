"""Placing a row among landmarks whose points are fixed."""

from dataclasses import dataclass

import numpy as np

from dimred_core.methods.large_tables import in_blocks
from dimred_core.methods.proximity.distances import Ruler
from dimred_core.methods.proximity.stress import Pairs
from dimred_core.stored import stored

_STEPS, _OVERSHOOT = 12, 1.7
_KNOTS = 64


@stored("landmarks")
@dataclass(frozen=True, eq=False)
class Landmarks:
    ruler: Ruler
    rows: np.ndarray  # as the ruler converts them
    points: np.ndarray
    mean_squares: np.ndarray | None = None  # classical: each landmark's mean squared distance
    curve: np.ndarray | None = None  # nonmetric: dissimilarities over their map distances

    def place(self, values: np.ndarray) -> np.ndarray:
        return in_blocks(self._place_block, values, 4 * len(self.rows))

    def _place_block(self, values: np.ndarray) -> np.ndarray:
        distances = self.ruler.between(self.ruler.convert(values), self.rows)
        if self.mean_squares is not None:  # Gower's formula for adding a point
            lengths = np.sum(self.points**2, axis=0)
            return (self.mean_squares - distances**2) @ self.points / (2 * lengths)
        nearest = distances.argmin(axis=1)
        gap = distances[np.arange(len(distances)), nearest]
        points, free = self.points[nearest], gap > 0  # A landmark's copy takes its point.
        if free.any():
            points[free] = self._settle(distances[free], gap[free])
        return points

    def _settle(self, distances: np.ndarray, gap: np.ndarray) -> np.ndarray:
        """Each row's own stress, lowered by a fixed number of Guttman steps."""
        # A soft start among the nearest landmarks, so that rounding cannot choose between them.
        weights = gap[:, None] / distances
        for _ in range(4):
            weights *= weights
        points = weights @ self.points / weights.sum(axis=1, keepdims=True)
        targets = distances if self.curve is None else _along(self.curve, distances)
        lengths, ones = np.sum(self.points**2, axis=1), np.ones(len(self.points))
        # The floor keeps a row that sits on a landmark from dividing by zero.
        expanded = np.vstack(
            [-2 * self.points.T, ones, lengths * (1 + 1e-10) + 1e-10 * lengths.mean()]
        )
        means = np.column_stack([self.points, ones]) / len(ones)
        for step in range(_STEPS):
            squares = np.column_stack([points, np.sum(points**2, axis=1), np.ones(len(points))])
            apart = np.sqrt(np.matmul(squares, expanded, out=weights), out=weights)
            sums = np.divide(targets, apart, out=apart) @ means
            moved = sums[:, -1:] * points - sums[:, :-1]  # the landmarks' mean is the origin
            points += (moved - points) * (_OVERSHOOT if 0 < step < _STEPS - 1 and step % 3 else 1)
        return points


def rank_curve(pairs: Pairs, points: np.ndarray) -> np.ndarray:
    """The rising curve from dissimilarity to map distance that a nonmetric layout found."""
    distances = pairs.distances(points)
    targets = pairs.targets(distances, run=max(1, len(distances) // _KNOTS**2))
    # The layout's size was fixed, not fitted. Aiming this much farther keeps a row at rest in it.
    targets = np.sort(targets) * (distances @ distances) / (distances @ targets)
    parts = min(_KNOTS, len(targets))
    knots = [
        [part.mean() for part in np.array_split(line, parts)] for line in (pairs.given, targets)
    ]
    return np.column_stack([[0, 0], np.array(knots) * [[pairs.unit], [1]]])


def _along(curve: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """Beyond its end the curve goes on in proportion, so that a wild row lands far out."""
    return np.interp(distances, *curve) * np.maximum(distances / curve[0, -1], 1)
