"""The leading directions of a wide or sparse table, by two rounds of subspace iteration."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import lu, qr

from dimred_core.blas import blas_limit
from dimred_core.work import ThreadMap, progress, thread_map

_SPARE = 20  # directions that are carried beside the wanted ones
_PRODUCT_ROWS = 512


def leading_directions(values: Any, count: int) -> tuple[np.ndarray, float]:
    """Singular vectors, as columns, and their share of the table's sum of squares."""
    rows = (values / (max(values.max(), -values.min()) or 1)).astype(np.float32)
    width = min(count + _SPARE, *rows.shape)
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], width), np.float32)
    # BLAS rounds differently on more threads, and a layout would magnify the last digit.
    with blas_limit(1), thread_map() as spread:
        to_scores, to_columns = _multiplier(rows, spread), _multiplier(rows.T, spread)
        # LU keeps the directions apart as QR would, and is quicker. A third round would keep
        # under 0.003 more of each row's neighbours, on images, genes and texts.
        basis = lu(to_columns(to_scores(basis)), permute_l=True)[0]
        basis = qr(to_columns(to_scores(basis)), mode="economic")[0]
        scores = to_scores(basis).astype(float)
        squares, turn = np.linalg.eigh(scores.T @ scores)
        directions = basis @ turn[:, ::-1][:, :count]
    cells = rows.ravel("K") if isinstance(rows, np.ndarray) else rows.data
    total = np.einsum("i,i", cells, cells, dtype=float) or 1
    return directions, float(squares[-count:].sum() / total)


def _multiplier(left: Any, spread: ThreadMap) -> Callable[[np.ndarray], np.ndarray]:
    """In fixed runs of rows, so that the number of threads changes no digit."""
    left = left if isinstance(left, np.ndarray) else left.tocsr()
    runs = [left[start : start + _PRODUCT_ROWS] for start in range(0, left.shape[0], _PRODUCT_ROWS)]

    def times(right: np.ndarray) -> np.ndarray:
        progress(0, "Finding the leading components")
        right = np.ascontiguousarray(right)
        return np.vstack(spread.in_order(lambda run: run @ right, runs))

    return times
