"""One population with the shapes and correlations of some columns: a normal copula."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dimred_core.work import thread_map

_QUANTILES = 256
_HERMITE_TERMS = 12
_THREADED_CELLS = 30_000
_REACH = 3.2  # of the normal draws that are told apart


@dataclass(frozen=True, eq=False)
class Population:
    root: np.ndarray  # turns independent normal draws into the copula's
    lookup: np.ndarray  # columns by even steps of a normal draw: the value that each gives
    known: np.ndarray  # rows by columns: the cells that are not gaps

    def draws(self, rng: np.random.Generator, count: int, axes: np.ndarray) -> np.ndarray:
        """Tables as long as the one fitted, along some axes. Gaps stand at the mean, which is 0."""
        pool, cells = _normal_pool(), self.known.size
        starts, axes = _QUANTILES * np.arange(len(self.lookup)), axes.astype(np.float32)

        def draw(first: int) -> np.ndarray:
            normal = pool[first : first + cells].reshape(self.known.shape) @ self.root
            normal += _REACH
            normal *= _QUANTILES / (2 * _REACH)
            steps = normal.clip(0, _QUANTILES - 1, out=normal).astype(np.intp)
            steps += starts
            return np.multiply(self.lookup.take(steps), self.known, out=normal) @ axes

        firsts = [rng.integers(len(pool) - cells) for _ in range(count)]
        with thread_map(cells > _THREADED_CELLS) as spread:
            return np.array(spread.in_order(draw, firsts))


@cache
def _normal_pool() -> np.ndarray:
    """Drawing afresh would take most of the test's time."""
    return np.random.default_rng(0).standard_normal(2**20, np.float32)


def one_population(values: np.ndarray, is_discrete: np.ndarray, known: np.ndarray) -> Population:
    """Cells that are not `known` were filled in, and say nothing of their rows."""
    from scipy.special import ndtr

    rows, counts = len(values), np.maximum(known.sum(axis=0), 1)
    centered = (values - (values * known).sum(axis=0) / counts) * known
    ordered = np.sort(np.where(known, centered, centered.max()).T, axis=1)
    ordered = np.take_along_axis(ordered, np.outer(counts, np.arange(rows)) // rows, axis=1)
    ordered[~is_discrete] = _single_humped(ordered[~is_discrete])
    ordered -= ordered.mean(axis=1, keepdims=True)
    normal = (np.arange(_QUANTILES) + 0.5) * (2 * _REACH / _QUANTILES) - _REACH
    lookup = ordered[:, (ndtr(normal) * rows).astype(int)]
    standard = centered / np.maximum(ordered.std(axis=1) * counts / rows, 1e-12)
    latent = _latent_correlations(standard.T @ standard / rows, lookup, normal)
    variances, axes = np.linalg.eigh(latent)
    root = (axes * np.sqrt(np.maximum(variances, 0))).T
    root /= np.maximum(np.linalg.norm(root, axis=0), 1e-12)
    return Population(root.astype(np.float32), lookup.astype(np.float32), known)


def _single_humped(ordered: np.ndarray) -> np.ndarray:
    """Close up any thin stretch between two denser ones, keeping each column's variance."""
    rows = ordered.shape[1]
    edges = np.linspace(0, rows - 1, int(np.clip(rows // 25, 5, 16)) + 1).astype(int)
    spacing = np.diff(ordered[:, edges]) / np.diff(edges)
    from_left = np.minimum.accumulate(spacing, axis=1)
    from_right = np.minimum.accumulate(spacing[:, ::-1], axis=1)[:, ::-1]
    shrink = (np.maximum(from_left, from_right) + 1e-12) / (spacing + 1e-12)
    closed = np.zeros_like(ordered)
    closed[:, 1:] = np.cumsum(np.diff(ordered) * np.repeat(shrink, np.diff(edges), axis=1), axis=1)
    return closed * (ordered.std(axis=1) / np.maximum(closed.std(axis=1), 1e-12))[:, None]


def _latent_correlations(wanted: np.ndarray, lookup: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """The normal correlations that give `wanted` once the columns have their shapes.

    A pair's correlation is a power series in the normal one, whose terms are products of the two
    columns' Hermite coefficients (Mehler's formula). Newton's method inverts it.
    """
    from numpy.polynomial.hermite_e import hermevander
    from scipy.special import factorial

    density = np.exp(-(normal**2) / 2)
    density /= density.sum()
    centered = lookup - (lookup @ density)[:, None]
    centered /= np.maximum(np.sqrt(centered**2 @ density), 1e-12)[:, None]
    basis = hermevander(normal, _HERMITE_TERMS) / np.sqrt(factorial(np.arange(_HERMITE_TERMS + 1)))
    coefficients = ((centered * density) @ basis[:, 1:]).T.astype(np.float32)
    coefficients /= np.maximum(np.linalg.norm(coefficients, axis=0), 1e-6)
    terms = coefficients[:, :, None] * coefficients[:, None, :]
    latent = wanted = np.clip(wanted, -1, 1).astype(np.float32)
    for _ in range(4):
        series, slope = np.zeros_like(latent), np.zeros_like(latent)
        for term in terms[::-1]:
            slope = slope * latent + series + term
            series = (series + term) * latent
        latent = np.clip(latent + (wanted - series) / np.maximum(slope, 0.2), -1, 1)
    np.fill_diagonal(latent, 1)
    return latent.astype(float)
