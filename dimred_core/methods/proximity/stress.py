"""Kruskal's stress-1, and the layouts that minimise it."""

import numpy as np

from dimred_core import work
from dimred_core.methods.orientation import fixed_signs
from dimred_core.methods.proximity.inner_products import centered_twice, leading_eigenpairs

_FEW_POINTS = 100  # up to here, poor local minima are common and more starts are cheap
_MOST_STEPS = 500
_STEPS_IN_CURVE = 10_000  # while descending; a finer rising curve is slower and no better


class Pairs:
    """The known pairs of a square matrix, on which the stress of a layout is measured.

    Distances are in units of `unit`. If only ranks matter, pairs are held in ascending order.
    """

    def __init__(self, square: np.ndarray, by_rank: bool) -> None:
        from scipy.spatial.distance import squareform

        self.count, self.by_rank = len(square), by_rank
        given = squareform(square, checks=False)
        known = ~np.isnan(given)
        self.unit = float(np.sqrt(np.mean(given[known] ** 2))) or 1.0
        self.order: np.ndarray | slice = slice(None) if known.all() else np.flatnonzero(known)
        if by_rank:
            self.order = np.argsort(given)[: np.count_nonzero(known)]  # NaN sorts last
        self.given = given[self.order] / self.unit
        if by_rank:
            rises = np.diff(self.given, prepend=-np.inf, append=np.inf) > 1e-12
            self._tied = np.flatnonzero(~(rises[:-1] & rises[1:]))
            self._tie_groups = np.cumsum(rises[:-1])[self._tied]
        self._spread = np.zeros(len(given))

    def distances(self, points: np.ndarray) -> np.ndarray:
        from scipy.spatial.distance import pdist

        return pdist(points)[self.order]

    def targets(self, distances: np.ndarray, run: int = 1) -> np.ndarray:
        """What the map distances should be. Tied inputs may differ (Kruskal's primary approach)."""
        if not self.by_rank:
            return self.given
        if not len(self._tied):
            return _rising(distances, run)
        within = distances[self._tied] / (2 * distances.max() or 1)
        tied_in_order = self._tied[np.argsort(self._tie_groups + within)]
        ordered = distances.copy()
        ordered[self._tied] = distances[tied_in_order]
        targets = _rising(ordered, run)
        targets[tied_in_order] = targets[self._tied]
        return targets

    def stress(self, points: np.ndarray) -> float:
        """Of points in the matrix's own units."""
        distances = self.distances(points / self.unit)
        misfit = distances - self.targets(distances)
        scale = distances if self.by_rank else self.given
        return min(1.0, float(np.sqrt(misfit @ misfit / (scale @ scale or 1))))

    def collapsed(self, points: np.ndarray) -> bool:
        """Whether many pairs are drawn at under a tenth of their distance."""
        return bool(np.mean(self.distances(points / self.unit) < self.given / 10) > 0.15)

    def square(self, of_pairs: np.ndarray) -> np.ndarray:
        """A symmetric matrix of a number for each pair, with 0 for unknown pairs."""
        from scipy.spatial.distance import squareform

        self._spread[self.order] = of_pairs
        return squareform(self._spread, checks=False)

    def loss(self, points: np.ndarray) -> tuple[float, np.ndarray]:
        """Squared stress and its gradient."""
        distances = self.distances(points)
        misfit = distances - self.targets(distances, run=max(1, len(distances) // _STEPS_IN_CURVE))
        total = distances @ distances if self.by_rank else len(distances)
        loss = misfit @ misfit / total
        pull = np.divide(misfit, np.maximum(distances, 1e-9, out=distances), out=misfit)
        if self.by_rank:
            pull -= loss
        sums = self.square(pull) @ np.column_stack([points, np.ones(self.count)])
        return float(loss), (sums[:, -1:] * points - sums[:, :-1]) * (2 / total)


def _rising(line: np.ndarray, run: int) -> np.ndarray:
    """The closest line that never falls, and is level along each `run` of entries."""
    from scipy.optimize import isotonic_regression

    if run == 1:
        return isotonic_regression(line).x
    starts = np.arange(0, len(line), run)
    sizes = np.diff(starts, append=len(line))
    means = np.add.reduceat(line, starts) / sizes
    return np.repeat(isotonic_regression(means, weights=sizes).x, sizes)


def inner_products(square: np.ndarray) -> np.ndarray:
    return centered_twice(square**2) / -2


def classical_layout(square: np.ndarray, k: int) -> np.ndarray:
    """Torgerson's solution for a complete matrix, on at most k axes."""
    eigenvalues, axes = leading_eigenpairs(inner_products(square), k)
    return axes * np.sqrt(eigenvalues)


def least_stress_layout(
    square: np.ndarray, pairs: Pairs, k: int, seed: int, starts: int = 8, tether: float = 0.0
) -> np.ndarray:
    """The best layout from the classical start and, for few points, random ones too.

    `tether` adds that much of the metric loss to a nonmetric one.
    """
    rng, terms = np.random.default_rng(seed), [(1.0, pairs)]
    if tether:
        terms.append((tether, Pairs(square, by_rank=False)))
    classical = classical_layout(_bridged(square / pairs.unit), k)
    # Nothing would ever pull points off an axis on which they all start at zero.
    spare = rng.normal(0, 1e-4, (pairs.count, k - classical.shape[1]))
    best, least = _descend(terms, np.hstack([classical, spare]))
    for _ in range(starts - 1 if pairs.count <= _FEW_POINTS else 0):
        if least < 1e-6:
            break
        points, loss = _descend(terms, rng.normal(0, (2 * k) ** -0.5, best.shape))
        if loss < least * (1 - 1e-4):  # else the seed would only turn or flip the same map
            best, least = points, loss
    if pairs.by_rank:
        best /= np.sqrt(np.mean(pairs.distances(best) ** 2))
    return _on_principal_axes(best) * pairs.unit


def _bridged(square: np.ndarray) -> np.ndarray:
    """A start for missing pairs: the shortest way round through known ones."""
    gaps = np.isnan(square)
    if not gaps.any():
        return square
    from scipy.sparse.csgraph import shortest_path

    links = np.ascontiguousarray(np.where(gaps, 0, square + 1e-6))  # 0 reads as no link
    return np.where(gaps, shortest_path(links, method="FW", directed=False), square)


def _descend(terms: list[tuple[float, Pairs]], start: np.ndarray) -> tuple[np.ndarray, float]:
    from scipy.optimize import minimize

    steps = 0
    # Once the loss is in the thousands, the optimiser's test for progress is a relative one.
    gain, stretch = 1e6, np.sqrt(len(start)) / 10

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal steps
        steps += 1
        work.progress(1 - 0.97**steps, "Lowering the stress")
        points, total, slope = flat.reshape(start.shape) * stretch, 0.0, np.zeros(len(flat))
        for weight, pairs in terms:
            loss, gradient = pairs.loss(points)
            total += weight * loss
            slope += weight * gradient.ravel()
        return total * gain, slope * (gain * stretch)

    tolerance = 1e-8 if len(start) <= _FEW_POINTS else 1e-5
    options = {"maxiter": _MOST_STEPS, "ftol": tolerance, "gtol": 1e-6}
    found = minimize(
        objective, start.ravel() / stretch, jac=True, method="L-BFGS-B", options=options
    )
    return found.x.reshape(start.shape) * stretch, found.fun / gain


def _on_principal_axes(points: np.ndarray) -> np.ndarray:
    centered = points - points.mean(axis=0)
    turned = centered @ np.linalg.svd(centered, full_matrices=False)[2].T
    return turned * fixed_signs((turned / np.abs(turned).max()) ** 3)
