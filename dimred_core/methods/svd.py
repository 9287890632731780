"""Truncated singular value decomposition, for sparse input that is never made dense."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dimred_core import work
from dimred_core.cache import stage
from dimred_core.data.prepare import Prepared
from dimred_core.errors import DimredError
from dimred_core.methods.base import (
    Fit,
    Method,
    Model,
    components_setting,
    lowered_to_rank,
)
from dimred_core.methods.orientation import fixed_signs
from dimred_core.parameters import Settings, seed_setting
from dimred_core.stored import stored

# Up to this size of the shorter side, its dense cross-product is quicker than iterating.
_DIRECT_SIDE = 600


@stored("svd")
@dataclass(frozen=True)
class SvdSettings(Settings):
    k: int = components_setting()
    seed: int = seed_setting()


@stored("svd-model")
@dataclass(frozen=True, eq=False)
class SvdModel(Model):
    weights: np.ndarray  # columns by components
    singular_values: np.ndarray
    shares: np.ndarray  # of the columns' total variance

    def place(self, values: Any) -> np.ndarray:
        return np.asarray(values @ self.weights)

    def reconstruct(self, coordinates: np.ndarray) -> np.ndarray:
        return coordinates @ self.weights.T

    def variance_shares(self) -> np.ndarray:
        return self.shares

    def summary(self) -> dict[str, Any]:
        return {"singular_values": self.singular_values, "variance_ratio": self.shares}


@stage
def truncated_svd(values: Any, k: int, seed: int = 0) -> SvdModel:
    """The leading components, not centred. There are fewer than k if the rank is lower."""
    is_dense, wide = isinstance(values, np.ndarray), values.shape[1] > values.shape[0]
    squares, vectors = _leading_eigenpairs(values.T if wide else values, k, seed)
    real = squares > squares[0] * 1e-13
    if is_dense and not real.all():  # Squaring loses small components beside a large offset.
        _, singular, axes = np.linalg.svd(np.linalg.qr(values, mode="r"), full_matrices=False)
        count = min(k, np.count_nonzero(singular > singular[0] * 1e-13))
        singular, weights = singular[:count], axes[:count].T
    else:
        singular, vectors = np.sqrt(squares[real]), vectors[:, real]
        weights = np.asarray(values.T @ vectors) / singular if wide else vectors
    weights = weights * fixed_signs(weights)
    kept = np.array([np.var(values @ column) for column in weights.T])
    return SvdModel(weights, singular, kept / (_total_variance(values) or 1))


def _total_variance(values: Any) -> float:
    if isinstance(values, np.ndarray):
        return float(values.var(axis=0).sum())
    mean = np.asarray(values.mean(axis=0)).ravel()
    return float(values.data @ values.data / values.shape[0] - mean @ mean)


def _leading_eigenpairs(tall: Any, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Of `tall.T @ tall`, largest first."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    if not (tall if isinstance(tall, np.ndarray) else tall.data).any():
        raise DimredError("Every cell is zero, so there is nothing to reduce. Check the file.")
    side, turned = tall.shape[1], tall.T

    def product(vector: np.ndarray) -> np.ndarray:
        work.progress(0.5, "Finding the leading components")
        return turned @ (tall @ vector)

    if isinstance(tall, np.ndarray):
        squares, vectors = np.linalg.eigh(turned @ tall)
    elif side <= max(_DIRECT_SIDE, 2 * k):
        squares, vectors = np.linalg.eigh((turned @ tall).toarray())
    else:
        start = np.random.default_rng(seed).normal(size=side)
        operator = LinearOperator((side, side), product, dtype=float)
        squares, vectors = eigsh(operator, k, v0=start, tol=1e-8)
    order = np.argsort(-squares)[:k]
    return squares[order], vectors[:, order]


def fit(prepared: Prepared, settings: SvdSettings) -> Fit:
    model = truncated_svd(prepared.values, settings.k, settings.seed)
    k, notes = lowered_to_rank(settings.k, len(model.shares))
    return Fit(model.place(prepared.values), replace(settings, k=k), model, notes)


METHOD = Method(
    name="svd",
    title="Truncated SVD",
    purpose="What are the main directions in a large table that is mostly zeros?",
    settings=SvdSettings,
    fit=fit,
    axis="Component",
    takes=frozenset({"rows", "sparse"}),
)
