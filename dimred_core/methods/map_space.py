"""The space in which maps measure distance, and the one neighbour search that they share."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from dimred_core.blas import blas_limit
from dimred_core.cache import current_store, digest, stage
from dimred_core.data.prepare import Prepared
from dimred_core.data.sampling import sample_rows
from dimred_core.methods.large_tables import row_blocks
from dimred_core.methods.neighbors import QUICK_NEIGHBORS, Neighbors, Rescaling, directions, nearest
from dimred_core.notes import Note, counted, info, listing, warning
from dimred_core.stored import stored
from dimred_core.work import progress, thread_map

COMPONENTS = 100
WIDEST = 2 * COMPONENTS  # more columns than this are reduced first
QUICK_ABOVE = 10_000  # distinct rows; past this an exact search would take longer than the layout

_AXIS_ROWS = 10_000  # rows from which the components are found
_RESOLUTION = 2**22
_PRODUCT_ROWS = 512
_USUAL_NEIGHBORS = 16  # enough for the scores and for UMAP as it comes

_searching: WeakValueDictionary[str, Any] = WeakValueDictionary()


@stored("map-projection")
@dataclass(frozen=True, eq=False)
class Projection:
    """The way from prepared rows into a map's space."""

    cosine: bool
    mean: np.ndarray | None
    axes: np.ndarray | None  # columns by components, for wide or sparse rows
    rescaling: Rescaling

    def apply(self, values: Any) -> np.ndarray:
        width = len(self.rescaling.center)
        projected = np.empty((values.shape[0], width), np.float32)
        for rows in row_blocks(values if isinstance(values, np.ndarray) else projected):
            turned = _turn(values[rows], self.cosine, self.mean, self.axes)
            projected[rows] = self.rescaling.apply(turned)
            if self.axes is not None:
                # A matrix product may round two equal rows differently.
                projected[rows] = np.round(projected[rows] * _RESOLUTION) / _RESOLUTION
        return projected


@dataclass(frozen=True, eq=False)
class MapSpace:
    values: np.ndarray  # float32; the distinct rows, in order of first appearance
    positions: np.ndarray  # of each prepared row among `values`
    metric: str  # to use on `values`: rows compared by cosine are Euclidean here
    projection: Projection
    notes: tuple[Note, ...]

    @property
    def first_rows(self) -> np.ndarray:
        """For each row of `values`, the first prepared row that it stands for."""
        return np.unique(self.positions, return_index=True)[1]

    def is_searched_quickly(self, k: int) -> bool:
        return len(self.values) > QUICK_ABOVE and k <= QUICK_NEIGHBORS

    def neighbors(self, k: int) -> Neighbors:
        return nearest(self.values, k, self.metric, self.is_searched_quickly(k))


@stage
def map_space(prepared: Prepared, metric: str) -> MapSpace:
    notes = _zero_row_notes(prepared) if metric == "cosine" else ()
    return space_of(prepared.values, metric, notes)


def space_of(values: Any, metric: str, notes: tuple[Note, ...] = ()) -> MapSpace:
    """The space of a plain matrix, dense or sparse."""
    progress(0, "Preparing the rows")
    # BLAS rounds differently on more threads, and a layout would magnify the last digit.
    with blas_limit(1) if _is_reduced(values, metric) else nullcontext():
        projection, reduction_notes = _fit_projection(values, metric)
        projected = projection.apply(values)
    distinct, positions = _distinct_rows(projected)
    notes = (*reduction_notes, *notes, *_repeat_notes(positions, metric))
    within = "manhattan" if metric == "manhattan" else "euclidean"
    return MapSpace(distinct, positions, within, projection, notes)


def space_neighbors(prepared: Prepared, metric: str, k: int) -> Neighbors:
    """Neighbours among `map_space(...).values`. A smaller k slices the largest search yet."""
    space = map_space(prepared, metric)
    width = min(max(k, _USUAL_NEIGHBORS), len(space.values) - 1)
    key = digest(space_neighbors, prepared, metric, space.is_searched_quickly(width))
    with _searching.setdefault(key, threading.Lock()):  # Seeds wait for the first one's search.
        found = current_store().get(key)
        if found is None or found.indices.shape[1] < width:
            found = current_store().put(key, space.neighbors(width))
    return found.first(k)


def _is_reduced(values: Any, metric: str) -> bool:
    # A rotation would change Manhattan distances.
    wide = values.shape[1] > WIDEST and metric != "manhattan"
    return wide or not isinstance(values, np.ndarray)


def _turn(values: Any, cosine: bool, mean: np.ndarray | None, axes: np.ndarray | None) -> Any:
    if cosine and isinstance(values, np.ndarray):
        values = directions(values).round(12)  # so that a row equals its multiples
    elif cosine:
        values = _sparse_unit(values)
    if mean is not None:
        values = values - mean
    return values if axes is None else values @ axes


def _sparse_unit(values: Any) -> Any:
    from scipy import sparse
    from sklearn.preprocessing import normalize

    return sparse.hstack([normalize(values), _is_zero(values)[:, None] * 1.0], format="csr")


def _is_zero(values: Any) -> np.ndarray:
    return np.asarray((values != 0).sum(axis=1)).ravel() == 0


def _fit_projection(values: Any, metric: str) -> tuple[Projection, tuple[Note, ...]]:
    cosine, (count, width) = metric == "cosine", values.shape
    mean, axes, notes = None, None, []
    if not isinstance(values, np.ndarray):
        axes, _ = _leading_axes(_turn(values, cosine, None, None), min(COMPONENTS, count))
        notes.append(
            f"The {width:,} sparse columns were reduced to {axes.shape[1]} by truncated SVD "
            "before distances were measured."
        )
    elif _is_reduced(values, metric):
        sample = _turn(_some_rows(values, _AXIS_ROWS), cosine, None, None)
        mean = sample.mean(axis=0)
        axes, share = _leading_axes(sample - mean, max(1, min(COMPONENTS, len(sample) - 1)))
        source = f", found from {len(sample):,} rows," if len(sample) < count else ""
        notes.append(
            f"The {width:,} columns were reduced by PCA before distances were measured: "
            f"{counted(axes.shape[1], 'component')}{source} with {share:.0%} of the variance."
        )
    rescaling = Rescaling.fitted_to(_turn(_some_rows(values, 1_000), cosine, mean, axes))
    return Projection(cosine, mean, axes, rescaling), tuple(
        info("columns-reduced", text) for text in notes
    )


def _some_rows(values: Any, most: int) -> Any:
    if values.shape[0] <= most:
        return values
    return values[sample_rows(values.shape[0], most, 0)]


def _leading_axes(values: Any, count: int) -> tuple[np.ndarray, float]:
    """The leading singular vectors and their share of the squares, by subspace iteration."""
    from scipy.linalg import lu, qr

    rows = (values / (max(values.max(), -values.min()) or 1)).astype(np.float32)
    to_scores, to_columns = _multiplier(rows), _multiplier(rows.T)
    width = min(count + 20, *rows.shape)
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], width), np.float32)
    for _ in range(2):  # LU keeps the directions apart as QR would, in a third of the time.
        basis = lu(to_columns(to_scores(basis)), permute_l=True)[0]
    basis = qr(to_columns(to_scores(basis)), mode="economic")[0]
    scores = to_scores(basis).astype(float)
    squares, turn = np.linalg.eigh(scores.T @ scores)
    kept = slice(-1, -1 - count, -1)
    cells = rows.ravel("K") if isinstance(rows, np.ndarray) else rows.data
    total = np.einsum("i,i", cells, cells, dtype=float) or 1
    return basis @ turn[:, kept], float(squares[kept].sum() / total)


def _multiplier(left: Any) -> Callable[[np.ndarray], np.ndarray]:
    """On several threads, but in fixed runs of rows, so that their number changes no digit."""
    left = left if isinstance(left, np.ndarray) else left.tocsr()
    runs = [left[start : start + _PRODUCT_ROWS] for start in range(0, left.shape[0], _PRODUCT_ROWS)]

    def times(right: np.ndarray) -> np.ndarray:
        progress(0, "Finding the leading components")
        right = np.ascontiguousarray(right)
        with thread_map(len(runs) > 1) as spread:
            products = dict(spread(lambda run: run @ right, runs))
        return np.vstack([products[at] for at in range(len(runs))])

    return times


def _distinct_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values += 0.0  # -0.0 and 0.0 differ in their bytes
    whole_rows = values.view(np.dtype((np.void, values.itemsize * values.shape[1]))).ravel()
    _, first, kinds = np.unique(whole_rows, return_index=True, return_inverse=True)
    kept, positions = np.unique(first[kinds], return_inverse=True)
    return (values if len(kept) == len(values) else values[kept]), positions


def _repeat_notes(positions: np.ndarray, metric: str) -> tuple[Note, ...]:
    copies = np.bincount(positions)
    if len(copies) == len(positions):
        return ()
    sameness = "the direction of " if metric == "cosine" else ""
    return (
        info(
            "repeated-rows",
            f"{counted(len(positions) - len(copies), 'row repeats', 'rows repeat')} {sameness}an "
            f"earlier row. Equal rows share one point, so the map has {len(copies):,} distinct "
            f"points; the commonest stands for {copies.max():,} rows.",
        ),
    )


def _zero_row_notes(prepared: Prepared) -> tuple[Note, ...]:
    rows = prepared.rows[_is_zero(prepared.values)]
    if not len(rows):
        return ()
    return (
        warning(
            "zero-rows",
            f"{counted(len(rows), 'row is', 'rows are')} all zero, with no direction for cosine "
            f"distance to compare (row {listing(rows)}, counting from 0). Their place on the map "
            "means nothing. Euclidean distance can place them.",
        ),
    )
