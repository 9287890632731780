"""t-SNE's affinities: how much each row attends to each of its neighbours."""

import numpy as np
from scipy import sparse

from dimred_core.methods.neighbors import Neighbors
from dimred_core.work import progress, thread_map

_BLOCK_CELLS = 2**16
_LOG_PRECISION_LIMIT = 40
_TOLERANCE = 1e-3  # in entropy, so a perplexity is met to 0.1%
_MOST_STEPS = 40


def attention(distances: np.ndarray, perplexity: float) -> np.ndarray:
    """Gaussian shares that sum to 1 in each row, at the width that gives the perplexity."""
    typical = distances[:, [min(int(perplexity), distances.shape[1] - 1)]].astype(float)
    squares = (distances / np.where(typical > 0, typical, 1)) ** 2
    squares = np.minimum(squares - squares[:, :1], 1e12).astype(np.float32)
    shares = np.empty_like(squares)
    rows = np.arange(len(squares))
    low, high = np.full((2, len(rows)), [[-_LOG_PRECISION_LIMIT], [_LOG_PRECISION_LIMIT]], float)
    guess = np.log(2 / np.maximum(np.median(squares[:, ::4], axis=1), 1e-6), dtype=float)
    for _ in range(_MOST_STEPS):
        energy = np.minimum(squares[rows] * np.exp(guess, dtype=np.float32)[:, None], 50)
        weights = np.exp(-energy)
        weights /= (total := weights.sum(axis=1))[:, None]
        shares[rows] = weights
        mean = np.einsum("ij,ij->i", weights, energy)
        slope = np.einsum("ij,ij,ij->i", weights, energy, energy) - mean**2
        excess = np.log(total) + mean - np.log(perplexity)
        low, high = np.where(excess > 0, guess, low), np.where(excess > 0, high, guess)
        # Newton's step on the log of the precision, or bisection where it would leave the bracket.
        guess = guess + np.clip(excess / np.maximum(slope, 1e-9), -3, 3)
        guess = np.where((low < guess) & (guess < high), guess, (low + high) / 2)
        unsettled = np.abs(excess) > _TOLERANCE
        if not unsettled.any():
            break
        rows, guess, low, high = (part[unsettled] for part in (rows, guess, low, high))
    return shares


def joint_affinities(
    neighbors: Neighbors, perplexity: float, kept: int | None = None
) -> sparse.csr_array:
    """Symmetric, among the `kept` nearest neighbours, with rows that sum to 1 on average."""
    count, width = neighbors.indices.shape
    kept = min(width, kept or width)
    shares = np.empty((count, kept), np.float32)
    size = max(1, _BLOCK_CELLS // width)

    def fill(start: int) -> None:
        block = attention(neighbors.distances[start : start + size], perplexity)[:, :kept]
        shares[start : start + size] = block / (2 * block.sum(axis=1, keepdims=True))

    with thread_map(count > 4 * size) as spread:
        for done, _ in enumerate(spread(fill, range(0, count, size))):
            if done % 64 == 63:
                progress(0, "Weighing neighbours")
    starts = np.arange(count + 1, dtype=np.int32 if shares.size < 2**30 else np.int64) * kept
    columns = neighbors.indices[:, :kept].ravel()
    directed = sparse.csr_array((shares.ravel(), columns, starts), shape=(count, count))
    return directed + directed.T
