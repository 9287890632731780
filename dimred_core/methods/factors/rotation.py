"""Rotation of factors or components: the one adapter around `factor_analyzer.Rotator`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core.methods.orientation import fixed_signs
from dimred_core.work import progress

ROTATIONS = {
    "oblimin": "Oblimin (correlated)",
    "varimax": "Varimax (uncorrelated)",
    "promax": "Promax (correlated)",
    "none": "None",
    "oblimin_kaiser": "Oblimin as in SPSS (correlated)",
    "promax_stats": "Promax as in factanal (correlated)",
    "quartimin": "Quartimin (correlated)",
    "geomin_obl": "Geomin (correlated)",
    "geomin_ort": "Geomin (uncorrelated)",
    "quartimax": "Quartimax (uncorrelated)",
    "equamax": "Equamax (uncorrelated)",
}
STARTS = 20
_PERSISTENCE = 5  # how many times as many starts are tried when they disagree
_GEOMIN_DELTA = 0.01


@dataclass(frozen=True, eq=False)
class Rotated:
    """Factors in order of explained variance, each with a positive sum of loadings."""

    pattern: np.ndarray
    phi: np.ndarray  # correlations between factors
    transform: np.ndarray  # pattern = unrotated loadings @ transform
    starts: int
    starts_at_best: int  # how many of them ended at this solution

    @property
    def structure(self) -> np.ndarray:
        return self.pattern @ self.phi

    @property
    def explained(self) -> np.ndarray:
        """Each factor's sum of squared loadings, allowing for their correlations."""
        return np.sum(self.pattern * self.structure, axis=0)

    def turned(self, signs: np.ndarray) -> "Rotated":
        phi = self.phi * np.outer(signs, signs) + 0.0
        return replace(
            self, pattern=self.pattern * signs, phi=phi, transform=self.transform * signs
        )


def _complexity(loadings: np.ndarray, kappa: float = 0.0) -> float:
    """Crawford and Ferguson's family: small when each row, and by kappa each column, is simple."""
    squares = loadings**2
    rows, columns = np.sum(squares.sum(axis=1) ** 2), np.sum(squares.sum(axis=0) ** 2)
    return float((1 - kappa) * rows + kappa * columns - np.sum(squares**2))


def _varimax(loadings: np.ndarray) -> float:
    return _complexity(loadings, 1 / len(loadings))


def _equamax_kappa(loadings: np.ndarray) -> float:
    return loadings.shape[1] / (2 * len(loadings))


def _equamax(loadings: np.ndarray) -> float:
    return _complexity(loadings, _equamax_kappa(loadings))


def _geomin(loadings: np.ndarray) -> float:
    return float(np.exp(np.log(loadings**2 + _GEOMIN_DELTA).mean(axis=1)).sum())


# Rotator's name for the search, the criterion that ranks starts, and Kaiser normalisation.
_SEARCHES: dict[str, tuple[str, Callable[[np.ndarray], float], bool]] = {
    "oblimin": ("oblimin", _complexity, False),
    "oblimin_kaiser": ("oblimin", _complexity, True),
    "quartimin": ("quartimin", _complexity, False),
    "varimax": ("varimax", _varimax, True),
    "promax": ("varimax", _varimax, True),
    "promax_stats": ("varimax", _varimax, True),
    "geomin_obl": ("geomin_obl", _geomin, False),
    "geomin_ort": ("geomin_ort", _geomin, False),
    "quartimax": ("quartimax", _complexity, False),
    "equamax": ("equamax", _equamax, False),
}


def rotate(loadings: np.ndarray, method: str, seed: int = 0, starts: int = STARTS) -> Rotated:
    """Rotate the loadings of uncorrelated factors, keeping the best of several seeded starts."""
    # A factor with no loadings has no direction to turn, and would make the search singular.
    live = np.flatnonzero(np.linalg.norm(loadings, axis=0) > 1e-6 * np.abs(loadings).max())
    transform, agreeing = np.eye(loadings.shape[1]), np.ones(1, dtype=bool)
    if method != "none" and len(live) > 1:
        transform[np.ix_(live, live)], agreeing = _search(loadings[:, live], method, seed, starts)
    return _arranged(loadings, transform, agreeing)


def _search(
    loadings: np.ndarray, method: str, seed: int, starts: int
) -> tuple[np.ndarray, np.ndarray]:
    name, criterion, normalized = _SEARCHES[method]
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    weighted = loadings / np.maximum(lengths, 1e-12) if normalized else loadings
    rng, count = np.random.default_rng(seed), loadings.shape[1]
    others = np.linalg.qr(rng.normal(size=(_PERSISTENCE * starts - 1, count, count))).Q
    turns, size = [np.eye(count), *others], max(1.0, np.sum(weighted**2) / 10)

    def descend(turn: np.ndarray, tolerance: float) -> np.ndarray:
        # Varimax stops on the change in its criterion, the others on the size of the gradient,
        # which grows with the loadings.
        tolerance = tolerance**2 if name == "varimax" else tolerance * size
        return _rotator(weighted @ turn, name, tol=tolerance, max_iter=2_000)

    values: list[float] = []
    for turn in turns:
        progress(min(len(values) / starts, 1), "Rotating")
        values.append(criterion(descend(turn, 1e-4)))
        at_best = np.array(values) <= min(values) + 1e-5 * max(1.0, abs(min(values)))
        # When few starts agree, there is often a better solution that none has found yet.
        if len(values) >= starts and 2 * at_best.sum() >= starts:
            break
    best = descend(turns[int(np.argmax(at_best))], 1e-6)
    if method == "promax_stats":
        weighted, best = loadings, best * lengths
    if method.startswith("promax"):
        best = _rotator(best, "promax", max_iter=0)  # Only its last step: varimax is done.
    return np.linalg.lstsq(weighted, best)[0], at_best


def _rotator(loadings: np.ndarray, name: str, **options: Any) -> np.ndarray:
    from factor_analyzer import Rotator

    # Left at its default of 0, kappa would turn equamax into quartimax.
    kappa = _equamax_kappa(loadings)
    rotator = Rotator(name, normalize=False, kappa=kappa, delta=_GEOMIN_DELTA, **options)
    return rotator.fit_transform(loadings)


def _arranged(loadings: np.ndarray, transform: np.ndarray, agreeing: np.ndarray) -> Rotated:
    """Order and sign the transform. All else derives from it, so nothing can fall out of step."""

    def under(transform: np.ndarray) -> Rotated:
        inverse = np.linalg.inv(transform)
        phi = (inverse @ inverse.T).round(12) + 0.0
        return Rotated(loadings @ transform, phi, transform, len(agreeing), int(agreeing.sum()))

    found = under(transform)
    order = np.argsort(-found.explained, kind="stable")
    return under((transform * fixed_signs(found.pattern))[:, order])
